// The user's own pictures and clips, loaded before they are needed.

import { addressOf } from "../link.js";
import { centreSoundOf } from "./sound.js";

let listed = "";
let ready = [];

function load({ path, clip }, into) {
  const element = document.createElement(clip ? "video" : "img");
  if (clip) {
    Object.assign(element, { loop: true, preload: "auto" });
    centreSoundOf(element);
  }
  // A file that the browser cannot decode never joins the list.
  element.addEventListener(clip ? "loadeddata" : "load", () => into.push(element), { once: true });
  element.src = addressOf(path);
}

export async function refreshMedia() {
  const response = await fetch(addressOf("api/media"));
  const listing = await response.text();
  if (!response.ok || listing === listed) return;
  listed = listing;
  ready = [];
  for (const file of JSON.parse(listing)) load(file, ready);
}

/** Every reward, and every other attention getter. Calibration needs a figure with a centre. */
export function mediaFor({ kind, variant }) {
  if (kind === "calibration" || (kind === "attention" && variant % 2 === 0)) return undefined;
  return ready[(kind === "reward" ? variant : variant >> 1) % ready.length];
}
