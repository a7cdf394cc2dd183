// Backups and exports.

import { download, get, post } from "../api.js";
import { button, checkbox, field, form, select } from "../controls.js";
import { card, h, hint, row } from "../dom.js";
import { studyChooser } from "./study.js";

const FORMATS = { csv: "A table for Excel or REDCap", bids: "A BIDS data set, with the gaze" };

async function restore(_, data) {
  await post("restore", data);
  return "Restored. The children and their visits are back.";
}

export async function dataPage() {
  const [{ folder }, names] = await Promise.all([get("room"), get("study/names")]);
  const backup = card(
    "Back up",
    h(
      "p",
      "One file with every child, visit and recording. It holds names, so keep it as you keep patient records.",
    ),
    row(button("Save a backup", () => download("backup"), { style: "primary" })),
    hint("The data is kept in ", h("code", folder)),
  );
  const exportFields = [
    h(".fields", field("Format", select("format", FORMATS)), studyChooser(names)),
    checkbox("identified", "Include names, birth dates, visit dates and notes"),
  ];
  const exportAll = (values) => download(`export?${new URLSearchParams(values)}`);
  const restoreFields = [
    h(
      "p",
      "For a new computer, or after a loss. It works only while there are no children or visits here, so that nothing is overwritten.",
    ),
    field("The backup", h("input", { type: "file", name: "file", accept: ".zip", required: true })),
  ];
  const cards = [
    backup,
    card("Export", form(exportFields, "Export", exportAll, { style: "plain" })),
    card("Restore", form(restoreFields, "Restore", restore, { style: "plain" })),
  ];
  return { content: [h("h1", "Data"), h(".narrow", cards)] };
}
