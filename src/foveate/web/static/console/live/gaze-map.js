// A small map of the child's screen, with the gaze and its recent trail.

import { fill, svg } from "../dom.js";

const TRAIL = 12;
const N_STRIPES = 5;

function patchMark({ x_px, y_px, width_px: width, height_px: height, cpd }) {
  const [x, y] = [x_px - width / 2, y_px - height / 2];
  const stripe = (_, i) =>
    svg("rect", {
      class: "stripe",
      x,
      y: y + ((i + 0.25) * height) / N_STRIPES,
      width,
      height: height / N_STRIPES / 2,
    });
  return [
    svg("rect", { class: "patch", x, y, width, height }),
    cpd !== null && Array.from({ length: N_STRIPES }, stripe),
  ];
}

export function gazeMap({ width_px, height_px }) {
  const viewBox = `0 0 ${width_px} ${height_px}`;
  const map = svg("svg", {
    class: "map",
    viewBox,
    role: "img",
    "aria-label": "Where the child looks",
  });
  let trail = [];
  function update({ patches = [], attractor, tracking }) {
    const seen = tracking.x_px !== null;
    trail = seen ? [...trail.slice(-TRAIL), [tracking.x_px, tracking.y_px]] : [];
    fill(
      map,
      patches.map(patchMark),
      attractor &&
        svg("circle", {
          class: "toy",
          cx: attractor.x_px,
          cy: attractor.y_px,
          r: attractor.size_px / 2,
        }),
      svg("polyline", { class: "trail", points: trail.join(" ") }),
      seen &&
        svg("circle", { class: "gaze", cx: tracking.x_px, cy: tracking.y_px, r: width_px / 70 }),
    );
  }
  return Object.assign(map, { update });
}
