/** @import {Frame, Setup} from './protocol.js' */
/** @import {Camera} from './camera.js' */
import { bindQuads, Program, Texture, Words } from './gl.js';
import { bytes, floats, MARK_WORDS } from './protocol.js';
import { density, groundTexels, influenceTexels, topSpeed } from './rasters.js';
import { SOURCES } from './shaders.js';

/** @param {Frame} frame @param {string} part */
const marksIn = (frame, part) => frame.parts[part][1] / 4 / MARK_WORDS;

/** Draws the ground, the overlays, the agents and the marks with WebGL. */
export class Scene {
  #gl;
  #programs;
  #textures;
  /** The latest frame, as it came. */
  #words;
  #walls;
  #wallCount = 0;
  /** @type {Setup | undefined} */
  #setup;
  /** @type {Frame | undefined} */
  #frame;
  /** The ends of the scales, for the legends. */
  scales = { low: 0, high: 0, speed: 0 };

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    const gl = canvas.getContext('webgl2', { alpha: false, antialias: false, depth: false, stencil: true });
    if (!gl) throw new Error('The viewer needs WebGL 2, which this browser lacks or has switched off');
    this.#gl = gl;
    gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.clearColor(0.039, 0.051, 0.071, 1);
    this.#programs = Object.fromEntries(Object.entries(SOURCES).map(([name, sources]) => [name, new Program(gl, ...sources)]));
    this.#textures = {
      ground: new Texture(gl, 'colors'), fog: new Texture(gl, 'bytes'), density: new Texture(gl, 'floats'), influence: new Texture(gl, 'floats'),
    };
    this.#words = new Words(gl);
    this.#walls = new Words(gl);
    bindQuads(gl);
  }

  /** Takes in a frame. Each may hold changes to what came before, so none may be skipped. @param {Frame} frame */
  load(frame) {
    const textures = this.#textures;
    if (frame.setup) {
      this.#setup = frame.setup;
      this.#wallCount = this.scales.speed = 0;
      if (frame.setup.ground) textures.ground.load(frame.setup.ground, null);
    }
    if (frame.patch) textures.ground.patch(frame.patch, groundTexels(bytes(frame, 'ground')));
    if (frame.fog) textures.fog.load(frame.fog, bytes(frame, 'fog'));
    if (frame.influence) {
      const { texels, low, high } = influenceTexels(floats(frame, 'influence'));
      textures.influence.load(frame.influence, texels);
      Object.assign(this.scales, { low, high });
    }
    if (frame.parts.walls) {
      this.#wallCount = marksIn(frame, 'walls');
      this.#walls.load(frame.data, ...frame.parts.walls);
    }
    // The scale sinks slowly, so that the colours do not flicker.
    this.scales.speed = Math.max(topSpeed(frame), this.scales.speed * 0.999);
    this.#words.load(frame.data, 0, frame.data.byteLength);
    this.#frame = frame;
  }

  /**
   * @param {Camera} camera
   * @param {{overlays: Set<string>, paint: number, behind: number}} options behind is the seconds before the frame's tick to show.
   */
  draw(camera, { overlays, paint, behind }) {
    const gl = this.#gl, frame = this.#frame, setup = this.#setup, programs = this.#programs, textures = this.#textures;
    if (!frame || !setup) return;
    const width = Math.round(camera.width * devicePixelRatio), height = Math.round(camera.height * devicePixelRatio);
    if (gl.canvas.width !== width || gl.canvas.height !== height) Object.assign(gl.canvas, { width, height });
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.STENCIL_BUFFER_BIT);
    const view = {
      center: [camera.center.X, camera.center.Y], halfView: [camera.width * camera.pixel / 2, camera.height * camera.pixel / 2],
      pixel: camera.pixel / devicePixelRatio, hair: 0.6 * camera.pixel,
    };
    /** @param {Texture} texture */
    const over = (texture) => ({ ...view, texels: texture, area: texture.area });
    /** @param {string} part */
    const at = (part) => Uint32Array.of(frame.parts[part][0] / 4), words = this.#words;
    /** @param {string} part */
    const drawMarks = (part) => programs.marks.draw({ ...view, words, first: at(part) }, marksIn(frame, part));

    if (setup.ground) programs.ground.draw({ ...over(textures.ground), cellSize: setup.cellSize });
    else programs.plane.draw(view);
    if (overlays.has('influence')) programs.influence.draw(over(textures.influence));
    if (overlays.has('density')) {
      const { raster, texels } = density(frame, camera.area());
      textures.density.load(raster, texels);
      programs.heat.draw(over(textures.density));
    }
    this.#drawPolygons(view);
    drawMarks('under');
    if (frame.fog) programs.fog.draw(over(textures.fog));

    programs.agents.draw({
      ...over(textures.fog), fogged: frame.fog ? 1 : 0, behind, paint, topSpeed: this.scales.speed || 1, opacity: overlays.has('density') ? 0.25 : 1,
      words, x: at('x'), y: at('y'), vx: at('vx'), vy: at('vy'), radius: at('radius'), state: at('state'), colors: at('color'),
    }, frame.agents);
    drawMarks('over');
  }

  /** Fills where the edges wind round a pixel, which needs no triangulation. @param {import('./gl.js').Uniforms} view */
  #drawPolygons(view) {
    if (this.#wallCount === 0) return;
    const gl = this.#gl, edges = { ...view, words: this.#walls, first: Uint32Array.of(0) };
    gl.enable(gl.STENCIL_TEST);
    gl.stencilFunc(gl.ALWAYS, 0, 0xff);
    gl.stencilOpSeparate(gl.FRONT, gl.KEEP, gl.KEEP, gl.INCR_WRAP);
    gl.stencilOpSeparate(gl.BACK, gl.KEEP, gl.KEEP, gl.DECR_WRAP);
    this.#programs.curtain.draw(edges, this.#wallCount);
    gl.stencilFunc(gl.NOTEQUAL, 0, 0xff);
    this.#programs.rock.draw(view);
    gl.disable(gl.STENCIL_TEST);
    this.#programs.marks.draw(edges, this.#wallCount);
  }
}
