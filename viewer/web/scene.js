/** @import {Frame, Setup} from './protocol.js' */
/** @import {Camera} from './camera.js' */
import { Program, Texture } from './gl.js';
import { bytes, floats } from './protocol.js';
import { density, groundTexels, influenceTexels, topSpeed } from './rasters.js';
import { SOURCES } from './shaders.js';

const MARK_BYTES = 28;

/** Draws the ground, the overlays, the agents and the marks with WebGL. */
export class Scene {
  #gl;
  #programs;
  #textures;
  /** The latest frame as it came. The attributes point into it. */
  #frameBuffer;
  #wallBuffer;
  #wallBytes = 0;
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
    this.#frameBuffer = gl.createBuffer();
    this.#wallBuffer = gl.createBuffer();
  }

  /** Takes in a frame. Each may hold changes to what came before, so none may be skipped. @param {Frame} frame */
  load(frame) {
    const gl = this.#gl, textures = this.#textures;
    if (frame.setup) {
      this.#setup = frame.setup;
      this.#wallBytes = this.scales.speed = 0;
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
      this.#wallBytes = frame.parts.walls[1];
      gl.bindBuffer(gl.ARRAY_BUFFER, this.#wallBuffer);
      gl.bufferData(gl.ARRAY_BUFFER, bytes(frame, 'walls'), gl.STATIC_DRAW);
    }
    // The scale sinks slowly, so that the colours do not flicker.
    this.scales.speed = Math.max(topSpeed(frame), this.scales.speed * 0.999);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#frameBuffer);
    gl.bufferData(gl.ARRAY_BUFFER, frame.data, gl.STREAM_DRAW);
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
    const over = (texture) => ({ ...view, texture, area: texture.area });

    if (setup.ground) programs.ground.draw({ ...over(textures.ground), cellSize: setup.cellSize });
    else programs.plane.draw(view);
    if (overlays.has('influence')) programs.influence.draw(over(textures.influence));
    if (overlays.has('density')) {
      const { raster, texels } = density(frame, camera.area());
      textures.density.load(raster, texels);
      programs.heat.draw(over(textures.density));
    }
    this.#drawPolygons(view);
    programs.marks.draw(view, this.#marks(this.#frameBuffer, ...frame.parts.under));
    if (frame.fog) programs.fog.draw(over(textures.fog));

    /** @param {string} name */
    const column = (name) => ({ offset: frame.parts[name][0] });
    programs.agents.draw({
      ...over(textures.fog), fogged: frame.fog ? 1 : 0, behind, paint, topSpeed: this.scales.speed || 1, opacity: overlays.has('density') ? 0.25 : 1,
    }, {
      count: frame.agents, buffer: this.#frameBuffer,
      attributes: {
        x: column('x'), y: column('y'), vx: column('vx'), vy: column('vy'), radius: column('radius'),
        state: { ...column('state'), type: gl.UNSIGNED_BYTE }, color: { ...column('color'), size: 4, type: gl.UNSIGNED_BYTE, normalized: true },
      },
    });
    programs.marks.draw(view, this.#marks(this.#frameBuffer, ...frame.parts.over));
  }

  /** @param {WebGLBuffer} buffer @param {number} offset @param {number} length */
  #marks(buffer, offset, length) {
    const stride = MARK_BYTES;
    return {
      count: length / stride, buffer,
      attributes: {
        ends: { offset, stride, size: 4 }, style: { offset: offset + 16, stride, size: 2 },
        color: { offset: offset + 24, stride, size: 4, type: this.#gl.UNSIGNED_BYTE, normalized: true },
      },
    };
  }

  /** Fills where the edges wind round a pixel, which needs no triangulation. @param {import('./gl.js').Uniforms} view */
  #drawPolygons(view) {
    if (this.#wallBytes === 0) return;
    const gl = this.#gl, edges = this.#marks(this.#wallBuffer, 0, this.#wallBytes);
    gl.enable(gl.STENCIL_TEST);
    gl.stencilFunc(gl.ALWAYS, 0, 0xff);
    gl.stencilOpSeparate(gl.FRONT, gl.KEEP, gl.KEEP, gl.INCR_WRAP);
    gl.stencilOpSeparate(gl.BACK, gl.KEEP, gl.KEEP, gl.DECR_WRAP);
    this.#programs.curtain.draw(view, edges);
    gl.stencilFunc(gl.NOTEQUAL, 0, 0xff);
    this.#programs.rock.draw(view);
    gl.disable(gl.STENCIL_TEST);
    this.#programs.marks.draw(view, edges);
  }
}
