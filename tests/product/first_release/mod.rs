//! The promises to those who still run the first release, or have data that it wrote.

mod data;
mod messages;
mod terminals;
