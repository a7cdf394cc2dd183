// Calls to the server. A refusal becomes an Error whose message is a sentence for the operator.

import { addressOf } from "../link.js";
import { h } from "./dom.js";

const BLOB_LIFE_MS = 60_000;

async function request(method, path, body) {
  const json = body !== undefined && !(body instanceof FormData);
  const options = json
    ? { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } }
    : { body };
  const response = await fetch(addressOf(`api/${path}`), { method, ...options }).catch(() => {
    throw new Error("foveate is not running. Start it again.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

const call = (method) => async (path, body) => (await request(method, path, body)).json();
export const [get, post, put, patch, remove] = ["GET", "POST", "PUT", "PATCH", "DELETE"].map(call);

/** Saves a file, and returns a sentence that says so. */
export async function download(path, name) {
  const response = await request("GET", path);
  name ??= /filename="(.+)"/.exec(response.headers.get("Content-Disposition"))[1];
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: name }).click();
  setTimeout(URL.revokeObjectURL, BLOB_LIFE_MS, href);
  const remarks = decodeURIComponent(response.headers.get("Foveate-Remarks") ?? "");
  return `Saved ${name} among your downloads. ${remarks}`;
}

/** A link that opens one of the server's reports in a new tab. */
export const reportLink = (selector, path, ...label) =>
  h(selector, { href: addressOf(`api/${path}`), target: "_blank" }, label);
