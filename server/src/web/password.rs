//! The password that a request brings: in its `Authorization`, or in the cookie that the password form sets.

use axum::http::{HeaderMap, header};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode;
use tileduel_shared::Secret;

pub fn given(headers: &HeaderMap, cookie_name: &str) -> Option<Secret> {
    let bytes = from_authorization(headers).or_else(|| from_cookie(headers, cookie_name))?;
    Some(Secret::new(String::from_utf8_lossy(&bytes)))
}

/// The user name of `Basic` is ignored.
fn from_authorization(headers: &HeaderMap) -> Option<Vec<u8>> {
    let (scheme, credentials) = str::from_utf8(headers.get(header::AUTHORIZATION)?.as_bytes()).ok()?.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("basic") {
        let pair = STANDARD.decode(credentials.trim()).ok()?;
        return pair.splitn(2, |&byte| byte == b':').nth(1).map(Vec::from);
    }
    scheme.eq_ignore_ascii_case("bearer").then(|| credentials.trim().into())
}

fn from_cookie(headers: &HeaderMap, name: &str) -> Option<Vec<u8>> {
    let mut cookies =
        headers.get_all(header::COOKIE).iter().flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
    let value = cookies.find_map(|cookie| cookie.trim_ascii().strip_prefix(name.as_bytes())?.strip_prefix(b"="))?;
    Some(percent_decode(value).collect())
}
