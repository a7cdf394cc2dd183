// Single-key shortcuts. A key presses the control that shows it, so the two can never disagree.

import { keyChannel } from "../link.js";

const TYPING = "input:not([type=checkbox], [type=radio]), textarea, select";
const PRESSABLE = "button, a, summary, input";

/** Whether the key was used. A held key repeats only where the control allows it. */
function press({ key, repeat }) {
  const scope = document.querySelector("dialog[open]") ?? document.querySelector("main");
  if (scope.inert) return false;
  const wanted = key.length === 1 ? key.toLowerCase() : key;
  const control = [...scope.querySelectorAll("[data-key]")].find(
    (each) => each.dataset.key === wanted && !each.disabled && each.checkVisibility(),
  );
  if (control && (!repeat || control.dataset.repeats)) control.click();
  return Boolean(control);
}

export function listenForKeys() {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches(TYPING)) return;
    // Enter and Space belong to the focused control, but in a test Space has one meaning.
    const activates = [" ", "Enter"].includes(event.key) && event.target.matches(PRESSABLE);
    const reserved = event.key === " " && event.target.matches(".testing main *");
    if (activates && !reserved) return;
    if (press(event) || reserved) event.preventDefault();
  });
  keyChannel.onmessage = ({ data }) => press(data);
}
