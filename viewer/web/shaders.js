// Every program draws quads of four vertices, and writes colours that are multiplied by their opacity.
import { BATCH, WORDS_ACROSS } from './gl.js';
import { MARK_WORDS, STATE_BITS, SUSPENDED } from './protocol.js';

/** The colours of the states that are in space, and of the scales, as CSS. The legends use them too. */
export const STATE_COLORS = { idle: '#8b97ae', moving: '#4db5ff', arrived: '#62e092', unreachable: '#ff6b5e', held: '#ffcd4a' };
export const HEAT = ['#3b1d8f', '#b5318f', '#ff7a45', '#fff0a0'];
export const PACE = ['#ff5a4e', '#ffb347', '#9be08a', '#4dd2ff'];
export const SIGNS = ['#ff6b5e', '#4db5ff'];

/** @param {string} css */
const rgb = (css) => `vec3(${[1, 3, 5].map((i) => parseInt(css.slice(i, i + 2), 16))}) / 255.`;

/** Defines a GLSL function from [0, 1] through some colours. @param {string} name @param {string[]} colors */
const ramp = (name, colors) => `
vec3 ${name}(float t) {
  const vec3 stops[] = vec3[](${colors.map(rgb)});
  t = clamp(t, 0., .999) * ${colors.length - 1}.;
  return mix(stops[int(t)], stops[int(t) + 1], fract(t));
}`;

const common = `#version 300 es
precision highp float;
precision highp int;
uniform vec2 center, halfView;
uniform float pixel; // the world units in a pixel of the device
uniform float hair;  // half the width of the thinnest line
vec2 within(vec4 area, vec2 p) { return (p - area.xy) / (area.zw - area.xy); }
float cover(float distance) { return clamp(.5 - distance / pixel, 0., 1.); }
`;

const vertex = `${common}
#define CORNER (vec2(gl_VertexID & 1, gl_VertexID >> 1 & 1) * 2. - 1.)
vec4 project(vec2 p) { return vec4((p - center) / halfView * vec2(1, -1), 0, 1); }
`;

// A program that draws many quads reads their data from the bytes of the frame itself.
const many = `${vertex}
#define QUAD uint(gl_InstanceID * ${BATCH} + (gl_VertexID >> 2))
#define SKIP { gl_Position = vec4(2, 2, 2, 1); return; }
uniform highp usampler2D words;
uniform uint quads;
uint word(uint at) { return texelFetch(words, ivec2(at % ${WORDS_ACROSS}u, at / ${WORDS_ACROSS}u), 0).r; }
float number(uint at) { return uintBitsToFloat(word(at)); }
vec2 point(uint at) { return vec2(number(at), number(at + 1u)); }
vec4 color(uint at) { return vec4(uvec4(word(at)) >> uvec4(0, 8, 16, 24) & 255u) / 255.; }
`;

const fragment = `${common}
out vec4 result;
`;

const wholeView = `${vertex}
out vec2 world;
void main() { world = center + CORNER * halfView; gl_Position = project(world); }`;

const wholeArea = `${vertex}
uniform vec4 area;
out vec2 world;
void main() { world = mix(area.xy, area.zw, CORNER * .5 + .5); gl_Position = project(world); }`;

const graph = `
// How much of a line of squared paper lies here. Lines come in powers of eight, and fade as they crowd.
float graph(vec2 p, float unit) {
  float level = max(log2(10. * hair * 2. / unit) / 3., -.999), size = unit * exp2(3. * ceil(level));
  vec2 fine = abs(fract(p / size + .5) - .5) * size, coarse = abs(fract(p / size / 8. + .5) - .5) * size * 8.;
  return max(cover(min(fine.x, fine.y) - pixel * .5) * (ceil(level) - level), cover(min(coarse.x, coarse.y) - pixel * .5));
}`;

/** @type {Record<string, [vertex: string, fragment: string]>} */
export const SOURCES = {
  plane: [wholeView, `${fragment}${graph}
in vec2 world;
void main() { result = vec4(vec3(.075, .094, .129) + .022 * graph(world, 1.), 1); }`],

  // The texture holds rock, water and cost in its channels.
  ground: [wholeArea, `${fragment}${graph}
uniform sampler2D texels;
uniform vec4 area;
uniform float cellSize;
in vec2 world;
void main() {
  vec2 size = vec2(textureSize(texels, 0)), at = within(area, world) * size;
  float perPixel = pixel * size.x / (area.z - area.x), level = max(log2(perPixel), 0.);
  // Cells keep their exact edges, blended over one pixel.
  vec2 edge = floor(at + .5), sharp = edge + clamp((at - edge) / min(perPixel, 1.), -.5, .5);
  vec3 here = textureLod(texels, sharp / size, level).rgb;
  float rim = max(perPixel * 1.5, .12), drop = max(perPixel * 3., .6);
  float sunward = textureLod(texels, (at - rim) / size, level).r, shadow = textureLod(texels, (at - drop) / size, level + .5).r;
  float depth = textureLod(texels, at / size, level + 2.5).r;

  vec3 open = vec3(.082, .104, .141) + .02 * graph(world, cellSize);
  open = mix(open, vec3(.09, .27, .24), here.b);
  open = mix(open, vec3(.09, .21, .37), here.g);
  open *= 1. - .4 * shadow - .2 * depth;
  vec3 rock = mix(vec3(.25, .29, .37), vec3(.185, .215, .28), smoothstep(.45, 1., depth)) + .2 * max(.6 - sunward, 0.);
  result = vec4(mix(open, rock, here.r), 1);
}`],

  // Each edge of a polygon casts a strip to the bottom of the view, which the stencil counts by its winding.
  curtain: [`${many}
void main() {
  if (QUAD >= quads) SKIP
  vec2 p = point(QUAD * ${MARK_WORDS}u + (CORNER.x < 0. ? 0u : 2u));
  gl_Position = project(vec2(p.x, CORNER.y < 0. ? p.y : max(p.y, center.y + halfView.y)));
}`, `${fragment}
void main() { result = vec4(0); }`],

  rock: [wholeView, `${fragment}
void main() { result = vec4(.22, .255, .325, 1); }`],

  heat: [wholeArea, `${fragment}${ramp('heat', HEAT)}
uniform sampler2D texels;
uniform vec4 area;
in vec2 world;
void main() {
  float value = texture(texels, within(area, world)).r;
  result = vec4(heat(value), 1) * smoothstep(0., .3, value) * .85;
}`],

  influence: [wholeArea, `${fragment}
uniform sampler2D texels;
uniform vec4 area;
in vec2 world;
void main() {
  float value = texture(texels, within(area, world)).r, strength = sqrt(abs(value)), band = strength * 6.;
  float contour = clamp(1. - abs(fract(band + .5) - .5) / max(fwidth(band), 1e-4), 0., 1.) * step(.5, band) * step(band, 5.5);
  result = vec4(value < 0. ? ${rgb(SIGNS[0])} : ${rgb(SIGNS[1])}, 1) * (.4 * strength + .16 * contour);
}`],

  // The texture holds 0 for unexplored, 1 for explored and 2 for visible.
  fog: [wholeArea, `${fragment}
uniform sampler2D texels;
uniform vec4 area;
in vec2 world;
void main() {
  float shade = texture(texels, within(area, world)).r * 255.;
  result = vec4(.02, .026, .04, 1) * (.8 - .3 * smoothstep(0., 1., shade) - .5 * smoothstep(1., 2., shade));
}`],

  agents: [`${many}${ramp('pace', PACE)}
uniform uint x, y, vx, vy, radius, state, colors; // the first word of each column
uniform float behind; // how many seconds before the frame's tick to show
uniform float paint, topSpeed, fogged, opacity;
uniform sampler2D texels;
uniform vec4 area; // of the fog
out vec2 offset;
flat out vec4 tint;
flat out vec2 nose;
flat out float size, selected;
void main() {
  const vec3 stateColors[] = vec3[](${Object.values(STATE_COLORS).map(rgb)});
  uint row = QUAD;
  if (row >= quads) SKIP
  uint bits = word(state + row / 4u) >> row % 4u * 8u & 255u, doing = bits & ${STATE_BITS}u;
  vec2 p = vec2(number(x + row), number(y + row)), v = vec2(number(vx + row), number(vy + row));
  if (doing >= ${SUSPENDED}u) SKIP
  if (fogged > 0. && texelFetch(texels, ivec2(within(area, p) * vec2(textureSize(texels, 0))), 0).r * 255. < 1.5) SKIP
  float speed = length(v) / topSpeed, trueSize = number(radius + row);
  selected = float(bits != doing);
  size = max(trueSize, .7 * pixel);
  tint = paint == 0. ? color(colors + row) : vec4(paint == 1. ? stateColors[doing] : pace(speed), 1);
  tint.a *= opacity * max(trueSize / size, .5);
  nose = speed > .02 ? normalize(v) * min(speed * 4., 1.) : vec2(0);
  offset = CORNER * (size + pixel * .5);
  gl_Position = project(p - v * behind + offset);
}`, `${fragment}
in vec2 offset;
flat in vec4 tint;
flat in vec2 nose;
flat in float size, selected;
void main() {
  float outside = length(offset) - size, detail = smoothstep(2., 5., size / pixel);
  vec3 body = tint.rgb * (1. - detail * (.14 + .16 * dot(offset / size, vec2(.7))));
  float ahead = dot(offset, nose) / size, aside = abs(offset.x * nose.y - offset.y * nose.x) / size;
  float dart = cover(size * max(ahead * .55 + aside * .85 - .36, -ahead - aside * .55 - .05)) * dot(nose, nose);
  body = mix(body, body * .3, dart * detail * .8);
  float rim = 1. - cover(outside + max(size * .2, pixel));
  body = mix(body, vec3(1), selected * mix(.65, rim, detail));
  result = vec4(body, 1) * tint.a * cover(outside);
}`],

  // The layout and the shapes are those of canvas.go.
  marks: [`${many}
uniform uint first;
out vec2 local;
flat out vec2 halfSize;
flat out vec4 tint;
flat out float size;
flat out int shape;
void main() {
  if (QUAD >= quads) SKIP
  uint at = first + QUAD * ${MARK_WORDS}u;
  vec2 from = point(at), span = point(at + 2u) - from, axis = vec2(1, 0);
  size = max(number(at + 4u), hair);
  shape = int(word(at + 5u));
  tint = color(at + 6u);
  halfSize = max(abs(span) * .5, hair);
  if (shape < 3) {
    halfSize = vec2(length(span) * .5, 0);
    if (halfSize.x > 0.) axis = normalize(span);
  }
  local = CORNER * (halfSize + size * (shape == 2 ? 6. : 1.) + hair + pixel);
  gl_Position = project(from + span * .5 + axis * local.x + vec2(-axis.y, axis.x) * local.y);
}`, `${fragment}
in vec2 local;
flat in vec2 halfSize;
flat in vec4 tint;
flat in float size;
flat in int shape;
void main() {
  vec2 beyond = abs(local) - halfSize;
  float outside = shape < 3 ? length(max(beyond, 0.)) - size : max(beyond.x, beyond.y);
  vec3 body = tint.rgb;
  if (shape == 1 || shape == 4) outside = abs(outside) - hair;
  if (shape == 2) {
    vec2 fromTip = vec2(halfSize.x - local.x, abs(local.y)), barb = vec2(.82, .57);
    outside = min(outside, length(fromTip - barb * clamp(dot(fromTip, barb), 0., min(8. * size, halfSize.x))) - size);
  }
  if (shape == 5) {
    float bevel = 1. - cover(outside + size);
    float sunny = (beyond.x > beyond.y ? local.x : local.y) < 0. ? 1.3 : .5;
    body *= mix(.85, sunny, bevel);
  }
  result = vec4(body, 1) * tint.a * cover(outside);
}`],
};
