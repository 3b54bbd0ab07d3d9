// The password form. The password goes in a cookie, from which pages, the API and the WebSocket's hello all take it.

import { byId, field, urlOf, write } from "./dom.js";

const A_YEAR_S = 365 * 86_400;
const name = document.body.dataset.cookie;

/** @param {string} password @param {number} seconds */
function keep(password, seconds) {
  const secure = location.protocol === "https:" ? "; Secure" : "";
  // Without its last slash, the path also covers the front page's address without one.
  const path = urlOf("./").pathname.replace(/(.)\/$/, "$1");
  document.cookie = `${name}=${encodeURIComponent(password)}; Path=${path}; Max-Age=${seconds}; SameSite=Lax${secure}`;
}

// A wrong one would count as a guess at every request.
if (document.cookie.split("; ").some((pair) => pair.startsWith(`${name}=`))) {
  write(byId("problem"), "That is not this server's password.");
  keep("", 0);
}

byId("password-form").onsubmit = (event) => {
  event.preventDefault();
  keep(field("password").value, A_YEAR_S);
  location.reload();
};
