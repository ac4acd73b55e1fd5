import * as THREE from "three";
import type { Body, Shape } from "../client/model";
import { crateTexture } from "./textures";

export type Style = "crate" | "ball" | "floor" | "wall" | "terrain" | "plain" | "sensor";

/** Chooses by the body's kind, and failing that by its shape. */
export function styleOf(body: Body, shape: Shape): Style {
  if (body.sensor) return "sensor";
  switch (body.kind) {
    case "crate":
    case "ball":
    case "floor":
    case "wall":
    case "terrain":
      return body.kind;
  }
  if (body.motion === "static") return body.kind === "" || shape.kind === "plane" ? "floor" : "wall";
  if (body.kind === "" && shape.kind === "box") return "crate";
  return (body.kind === "" && shape.kind === "sphere") || shape.kind === "cylinder" ? "ball" : "plain";
}

const bright = [0xff6b6b, 0x4dabf7, 0xffd43b, 0x51cf8a, 0xb783ff, 0xff9f43];

const palettes: Record<Style, number[]> = {
  crate: [0xffc98a, 0xf7b977, 0xffd9a0, 0xf0ae70, 0xfcc280],
  ball: bright,
  plain: bright,
  floor: [0x6d9cc0],
  wall: [0xeef2fa],
  terrain: [0x74b85a],
  sensor: [0x5ff2d0],
};

export function colorOf(body: Body, style: Style): number {
  if (body.color) return body.color;
  const palette = palettes[style];
  const scatter = [...body.id].reduce((hash, digit) => Math.imul(hash ^ digit.charCodeAt(0), 0x9e3779b1) >>> 8, 1);
  return palette[scatter % palette.length] ?? 0xffffff;
}

// Patterns are computed from the point in the body's frame, or the world's, so they fit any shape at any size.
const patternHelpers = /* glsl */ `
  uniform int pattern;
  varying vec3 vLocal, vWorld, vFacing;

  // 1 within halfWidth of a whole x, and 0 elsewhere, fading out before it would shimmer.
  float lines(float x, float halfWidth) {
    float blur = fwidth(x) + 1e-5, away = abs(fract(x + 0.5) - 0.5);
    return clamp((halfWidth - away) / blur + 0.5, 0.0, min(1.0, 2.0 * halfWidth / blur)) * clamp(1.5 - 3.0 * blur, 0.0, 1.0);
  }
  float above(float x, float edge) { return clamp((x - edge) / (fwidth(x) + 1e-5) + 0.5, 0.0, 1.0); }
  float checker(vec2 p) {
    vec2 side = clamp((abs(fract(p * 0.5 + 0.25) - 0.5) - 0.25) * 4.0 / (fwidth(p) + 1e-5), -1.0, 1.0);
    return side.x * side.y;
  }
`;

const patterns = {
  plain: "",
  floor: /* glsl */ `
    vec2 p = vWorld.xz;
    float seam = max(lines(p.x / 2.0, 0.012), lines(p.y / 2.0, 0.012));
    float radius = length(p);
    float ring = above(radius, 7.4) - above(radius, 7.6);
    vec3 top = diffuseColor.rgb * (1.0 + 0.07 * checker(p / 2.0) + 0.35 * seam + 0.16 * (1.0 - above(radius, 7.5)));
    diffuseColor.rgb = mix(diffuseColor.rgb * 0.6, mix(top, vec3(0.95), 0.8 * ring), step(0.5, vFacing.y));`,
  wall: /* glsl */ `
    float along = abs(vFacing.x) > abs(vFacing.z) ? vWorld.z : vWorld.x;
    float stripe = lines((vWorld.y - 1.75) / 4.0, 0.035) * step(0.8, min(diffuseColor.r, diffuseColor.b)); // on white only
    vec3 side = mix(diffuseColor.rgb, vec3(1.0, 0.27, 0.12), stripe) * (1.0 - 0.3 * lines(along / 3.0, 0.008));
    side *= 1.0 - 0.55 * lines(vWorld.y / 4.0, 0.06);
    diffuseColor.rgb = mix(side, diffuseColor.rgb, step(0.3, abs(vFacing.y)));`,
  terrain: /* glsl */ `
    vec3 grass = diffuseColor.rgb * (1.0 + 0.06 * checker(vWorld.xz / 2.0)) + vec3(0.03, 0.02, 0.0) * clamp(vWorld.y, -2.0, 4.0);
    diffuseColor.rgb = mix(vec3(0.42, 0.33, 0.22), grass, smoothstep(0.68, 0.86, normalize(vFacing).y));`,
  ball: /* glsl */ `
    vec3 d = normalize(vLocal);
    float white = above(d.x * d.z, 0.0) * (1.0 - above(abs(d.y), 0.3)) + above(abs(d.y), 0.88);
    float ink = above(abs(d.y), 0.3) - above(abs(d.y), 0.36);
    diffuseColor.rgb = mix(mix(diffuseColor.rgb, vec3(0.95), white), diffuseColor.rgb * 0.15, ink);`,
};

// All patterns share one program, because compiling is the slowest part of starting.
const patternNames = Object.keys(patterns);
const patternChoice = Object.values(patterns)
  .map((code, index) => `if (pattern == ${index}) {${code}\n}`)
  .join(" else ");

function patterned(name: keyof typeof patterns, parameters: THREE.MeshPhongMaterialParameters): THREE.Material {
  const material = new THREE.MeshPhongMaterial(parameters);
  material.onBeforeCompile = (shader) => {
    shader.uniforms.pattern = { value: patternNames.indexOf(name) };
    shader.vertexShader = `varying vec3 vLocal, vWorld, vFacing;\n${shader.vertexShader}`.replace(
      "#include <begin_vertex>",
      `$&
      vLocal = position;
      vWorld = (instanceMatrix * vec4(position, 1.0)).xyz;
      vFacing = mat3(instanceMatrix) * normal;`,
    );
    shader.fragmentShader = (patternHelpers + shader.fragmentShader).replace(
      "#include <color_fragment>",
      `$&\n${patternChoice}`,
    );
  };
  return material;
}

/** One material per style, for instanced meshes. Each instance brings its own colour. */
export function buildMaterials(): Record<Style, THREE.Material> {
  const matte = { specular: 0x0a0a0a, shininess: 12 };
  return {
    crate: new THREE.MeshPhongMaterial({ ...matte, map: crateTexture() }),
    ball: patterned("ball", { specular: 0x777777, shininess: 90 }),
    floor: patterned("floor", { specular: 0x1c1c1c, shininess: 24 }),
    wall: patterned("wall", matte),
    terrain: patterned("terrain", { ...matte, side: THREE.DoubleSide, shadowSide: THREE.BackSide }),
    plain: patterned("plain", { specular: 0x303030, shininess: 40 }),
    sensor: new THREE.MeshBasicMaterial({
      transparent: true,
      opacity: 0.22,
      depthWrite: false,
      side: THREE.DoubleSide,
    }),
  };
}
