/** @import {Vec, Rect} from './protocol.js' */

/** Maps the world onto the page. As in a map file, y grows downwards. */
export class Camera {
  center = { X: 0, Y: 0 };
  /** The world units in a CSS pixel. */
  pixel = 1;
  width = 1;
  height = 1;
  /** It shows the whole extent, and goes on doing so when the window is resized. */
  fitted = true;
  /** @type {Rect} */
  extent = { Min: { X: 0, Y: 0 }, Max: { X: 1, Y: 1 } };

  /** @param {number} width @param {number} height */
  resize(width, height) {
    this.width = Math.max(width, 1);
    this.height = Math.max(height, 1);
    if (this.fitted) this.fit();
  }

  fit() {
    const { Min, Max } = this.extent;
    this.center = { X: (Min.X + Max.X) / 2, Y: (Min.Y + Max.Y) / 2 };
    this.pixel = this.#fittingPixel();
    this.fitted = true;
  }

  /** Leaves room for the bars that float over the map. */
  #fittingPixel() {
    const { Min, Max } = this.extent;
    return Math.max((Max.X - Min.X) / Math.max(this.width - 32, 64), (Max.Y - Min.Y) / Math.max(this.height - 136, 64));
  }

  /** Moves the view by some pixels. @param {number} x @param {number} y */
  pan(x, y) {
    this.center = { X: this.center.X + x * this.pixel, Y: this.center.Y + y * this.pixel };
    this.fitted = false;
  }

  /** Zooms in by a factor, keeping one point of the page still. @param {number} factor @param {Vec} about */
  zoom(factor, about = { X: this.width / 2, Y: this.height / 2 }) {
    const before = this.toWorld(about), whole = this.#fittingPixel();
    this.pixel = Math.min(Math.max(this.pixel / factor, whole / 4096), whole * 16);
    const after = this.toPage(before);
    this.pan(after.X - about.X, after.Y - about.Y);
  }

  /** @param {Vec} p @returns {Vec} */
  toWorld(p) {
    return { X: this.center.X + (p.X - this.width / 2) * this.pixel, Y: this.center.Y + (p.Y - this.height / 2) * this.pixel };
  }

  /** @param {Vec} p @returns {Vec} */
  toPage(p) {
    return { X: (p.X - this.center.X) / this.pixel + this.width / 2, Y: (p.Y - this.center.Y) / this.pixel + this.height / 2 };
  }

  /** @returns {Rect} */
  area() {
    return { Min: this.toWorld({ X: 0, Y: 0 }), Max: this.toWorld({ X: this.width, Y: this.height }) };
  }
}
