// Attention getters and rewards. Each draws in the square from -1 to 1, about its centre, so
// that a look at the figure is a look at the place that the exam chose. None flashes.

const TURN = 2 * Math.PI;
const INK = "#20222e";
const COLOURS = ["#e8352e", "#ffb400", "#12a150", "#1668e3", "#b02fd6", "#ff6a13"];
const colour = (index) => COLOURS[index % COLOURS.length];
const swing = (t_s, hz) => Math.sin(TURN * hz * t_s);

function oval(pen, fill, x, y, width, height = width) {
  pen.fillStyle = fill;
  pen.beginPath();
  pen.ellipse(x, y, width, height, 0, 0, TURN);
  pen.fill();
}

function star(pen, fill, x, y, radius, angle) {
  pen.fillStyle = fill;
  pen.beginPath();
  for (let i = 0; i < 10; i++) {
    const reach = i % 2 ? radius * 0.5 : radius;
    const turn = angle + (TURN * i) / 10;
    pen.lineTo(x + reach * Math.sin(turn), y - reach * Math.cos(turn));
  }
  pen.fill();
}

function face(pen, t_s, size) {
  const open = t_s % 1.7 > 1.55 ? 0.15 : 1;
  for (const side of [-1, 1]) {
    oval(pen, "#fff", side * 0.36 * size, -0.2 * size, 0.26 * size, 0.3 * size * open);
    oval(pen, INK, side * 0.34 * size, -0.17 * size, 0.15 * size, 0.18 * size * open);
  }
  pen.fillStyle = INK;
  pen.beginPath();
  pen.ellipse(0, 0.3 * size, 0.4 * size, (0.3 + 0.12 * swing(t_s, 2)) * size, 0, 0, TURN / 2);
  pen.fill();
}

function bear(pen, t_s, hue) {
  pen.rotate(0.25 * swing(t_s, 1.2));
  for (const side of [-1, 1]) {
    oval(pen, colour(hue), side * 0.48, -0.52, 0.26);
    oval(pen, "#fff", side * 0.5, -0.55, 0.13);
  }
  oval(pen, colour(hue), 0, 0, 0.72);
  face(pen, t_s, 0.72);
}

function flower(pen, t_s, hue) {
  for (let petal = 0; petal < 6; petal++) {
    const turn = 2 * t_s + (TURN * petal) / 6;
    const reach = 0.6 + 0.06 * swing(t_s, 1.5);
    oval(pen, colour(hue + petal), reach * Math.cos(turn), reach * Math.sin(turn), 0.32);
  }
  oval(pen, "#ffe14d", 0, 0, 0.5);
  face(pen, t_s, 0.5);
}

function pinwheel(pen, t_s, hue) {
  pen.rotate(3 * t_s);
  for (let blade = 0; blade < 6; blade++) {
    pen.rotate(TURN / 6);
    pen.fillStyle = colour(hue + blade);
    pen.beginPath();
    pen.arc(0.49, 0, 0.49, 0, TURN / 2);
    pen.fill();
  }
  oval(pen, INK, 0, 0, 0.22);
  oval(pen, "#fff", 0, 0, 0.11);
}

function dancingStar(pen, t_s, hue) {
  pen.rotate(0.4 * swing(t_s, 1));
  star(pen, INK, 0, 0, 0.99, 0);
  star(pen, colour(hue), 0, 0, 0.88 + 0.04 * swing(t_s, 2), 0);
  face(pen, t_s, 0.42);
}

const TOYS = [bear, pinwheel, flower, dancingStar];

function toy(pen, t_s, variant) {
  TOYS[variant % TOYS.length](pen, t_s, variant + Math.floor(variant / TOYS.length));
}

/** Shrinks again and again, to draw the eye to its very centre. */
function calibration(pen, t_s, variant) {
  const size = 0.7 + 0.3 * Math.cos(TURN * 0.9 * t_s);
  pen.scale(size, size);
  toy(pen, t_s, variant);
}

function reward(pen, t_s, variant) {
  const burst = (t_s * 1.4) % 1;
  for (let spark = 0; spark < 10; spark++) {
    const turn = (TURN * spark) / 10 + t_s;
    const reach = 0.5 + 0.42 * burst;
    const size = 0.2 * (1 - 0.7 * burst);
    star(pen, colour(spark), reach * Math.cos(turn), reach * Math.sin(turn), size, 4 * t_s);
  }
  const size = 0.68 + 0.08 * swing(t_s, 2.5);
  pen.scale(size, size);
  toy(pen, 1.5 * t_s, variant);
}

export const FIGURES = { attention: toy, calibration, reward };
