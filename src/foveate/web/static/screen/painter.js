// Puts the server's pixels on the canvas, one for one.

/** A picture is the length of its JSON header, the header, and then each tile's grey codes. */
export function decode(buffer) {
  let offset = 4 + new DataView(buffer).getUint32(0, true);
  const picture = JSON.parse(new TextDecoder().decode(buffer.slice(4, offset)));
  for (const tile of picture.tiles) {
    const greys = new Uint8Array(buffer, offset, tile.width_px * tile.height_px);
    offset += greys.length;
    tile.image = new ImageData(tile.width_px, tile.height_px);
    const pixels = new Uint32Array(tile.image.data.buffer);
    for (let i = 0; i < greys.length; i++) pixels[i] = 0xff000000 | (greys[i] * 0x010101);
  }
  return picture;
}

export class Painter {
  #canvas;
  #context;
  #picture = null;

  /** `onResize` is called whenever the canvas has a new size in device pixels. */
  constructor(canvas, onResize) {
    this.#canvas = canvas;
    this.#context = canvas.getContext("2d");
    // CSS size times the scale is often a pixel out, and would blur every stripe.
    new ResizeObserver(([entry]) => {
      const [size] = entry.devicePixelContentBoxSize;
      canvas.width = size.inlineSize;
      canvas.height = size.blockSize;
      const picture = this.#picture;
      this.#picture = null;
      if (picture) this.paint(picture);
      onResize();
    }).observe(canvas, { box: "device-pixel-content-box" });
  }

  /** Erases and draws in one task, so no half-drawn picture is ever shown. */
  paint(picture) {
    const context = this.#context;
    const old = this.#picture;
    context.fillStyle = `rgb(${picture.ground} ${picture.ground} ${picture.ground})`;
    if (old?.ground === picture.ground) {
      for (const t of old.tiles) context.fillRect(t.left_px, t.top_px, t.width_px, t.height_px);
    } else {
      context.fillRect(0, 0, this.#canvas.width, this.#canvas.height);
    }
    for (const tile of picture.tiles) context.putImageData(tile.image, tile.left_px, tile.top_px);
    this.#picture = picture;
  }
}
