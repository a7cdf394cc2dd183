// The list of children, and one child's page.

import { get, post, put, remove } from "../api.js";
import { ask, button, form, toast } from "../controls.js";
import { card, h, row } from "../dom.js";
import { childPath, nameOf } from "../words.js";
import { childDetails, childFields, childSearch } from "./child-form.js";
import { startVisit, visitTable } from "./visits.js";

export async function childrenPage() {
  async function add(values) {
    location.hash = `#/${childPath((await post("children", childDetails(values))).id)}`;
  }
  const search = await childSearch((child) =>
    h("a", { href: `#/${childPath(child.id)}` }, child.id),
  );
  const addButton = button("Add a child", () => ask("Add a child", childFields(), "Add", add));
  return { content: [h(".title", h("h1", "Children"), addButton), card(null, search)] };
}

function confirmErasure(child, visits) {
  const text = h(
    "p",
    `This removes the child, their visits (${visits.length}) and every recording from this ` +
      "computer. It cannot be undone. Backups and exports made earlier still hold them.",
  );
  async function erase() {
    await remove(childPath(child.id));
    location.replace("#/children");
  }
  ask(`Erase ${nameOf(child)}?`, text, "Erase for good", erase, { style: "danger" });
}

export async function childPage(id) {
  let { child, visits } = await get(childPath(id));
  const title = h("h1", nameOf(child));
  async function correct(values) {
    child = await put(childPath(child.id), childDetails(values));
    history.replaceState(null, "", `#/${childPath(child.id)}`);
    title.textContent = nameOf(child);
    toast("Saved.");
  }
  const erase = button("Erase this child…", () => confirmErasure(child, visits), {
    style: "caution",
  });
  const start = button("Test this child", () => startVisit(child.id), {
    key: "n",
    style: "primary",
  });
  const details = form(childFields(child), "Save corrections", correct, { style: "plain" });
  const content = [
    h(".title", title, start),
    h(
      ".columns",
      card("Visits", visitTable(visits)),
      h("aside", card("Details", details), row(erase)),
    ),
  ];
  return { content };
}
