// Before an observer's first exam: practise whose left is meant.

import { card, h, notice, part, row } from "../dom.js";
import { commandButton } from "../session.js";
import { sideButtons } from "./observer.js";

function seat(facing) {
  const text = facing
    ? "You are facing the child, from behind or beside their screen."
    : "You are facing the same way as the child, and cannot see their screen.";
  const other = facing ? "I face the same way as the child" : "I face the child";
  return notice("info", h("span", text), commandButton(other, "change_seat", { key: "f" }));
}

function progress(n_right, n_needed, mistake) {
  const dots = Array.from({ length: n_needed }, (_, n) => h(n < n_right ? "i.done" : "i"));
  return [
    h("p.dots", { role: "status" }, dots, `${n_right} of ${n_needed} right`),
    mistake &&
      notice(
        "warn",
        "The toy was on your other side. Check where you sit, above, and start again.",
      ),
  ];
}

export function rehearsalPage() {
  const [seated, done] = [part(".seat", seat), part(".progress", progress)];
  const content = [
    h("h1", "First, whose left is meant?"),
    seated,
    card(
      null,
      h(
        ".task",
        h("p.prompt", "A toy is on one side of the child's screen. Which way does the child look?"),
        h(
          "p",
          "Always answer with ",
          h("strong", "your own"),
          " left and right. Nothing is scored yet.",
        ),
        row(sideButtons()),
        done,
      ),
    ),
    row(commandButton("Cancel", "stop", { key: "s" })),
  ];
  function update({ sitting }) {
    seated.update(sitting.facing);
    done.update(sitting.n_right, sitting.n_needed, sitting.mistake);
  }
  return { content, update };
}
