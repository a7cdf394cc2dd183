// Says what the child's screen still needs before a real test, and leads there.

import { button } from "../controls.js";
import { h, notice, part } from "../dom.js";
import { openChildScreen } from "../session.js";

const SET_UP_LABELS = {
  screen_not_set_up: "Set up the screen",
  screen_size_changed: "Set up the screen",
  far_check_due: "Finish the set-up",
  daily_check_due: "Do the daily check",
};

export const needsSetUp = (blocker) => blocker.code in SET_UP_LABELS;

export function blockerNotice(blocker) {
  if (!blocker) return null;
  if (blocker.code === "screen_closed") {
    const text = "Open the child's screen, drag it to the child's monitor, and click it.";
    return notice(
      "warn",
      h("span", text),
      button("Open the child's screen", openChildScreen, { key: "o" }),
    );
  }
  const link =
    needsSetUp(blocker) && h("a.button", { href: "#/screen" }, SET_UP_LABELS[blocker.code]);
  return notice("warn", h("span", blocker.message), link);
}

/** Update it with the blocker. */
export const screenState = () => part(".screen-state", blockerNotice);
