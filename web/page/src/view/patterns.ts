import * as THREE from "three";

// Patterns are computed from the point in the body's frame, or the world's, so they fit any shape at any size.

const varyings = "varying vec3 vLocal, vLocalFacing, vWorld, vFacing;\n";

const setVaryings = /* glsl */ `
  vLocal = position;
  vLocalFacing = normal;
  vWorld = (instanceMatrix * vec4(position, 1.0)).xyz;
  vFacing = mat3(instanceMatrix) * normal;`;

const helpers = /* glsl */ `
  uniform int pattern;
  uniform float time;
  uniform vec2 drift;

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

const tiles = /* glsl */ `
    vec2 p = vWorld.xz;
    float seam = max(lines(p.x / 2.0, 0.012), lines(p.y / 2.0, 0.012));
    diffuseColor.rgb *= mix(0.6, 1.0 + 0.07 * checker(p / 2.0) + 0.35 * seam, step(0.5, vFacing.y));`;

const patterns = {
  plain: "",
  floor: tiles,
  court: /* glsl */ `${tiles}
    float inside = 1.0 - above(length(p), 7.4), ring = 1.0 - above(length(p), 7.6) - inside;
    diffuseColor.rgb = mix(diffuseColor.rgb * (1.0 + 0.16 * inside), vec3(0.95), 0.8 * ring);`,
  wall: /* glsl */ `
    float along = abs(vFacing.x) > abs(vFacing.z) ? vWorld.z : vWorld.x;
    float stripe = (1.0 - above(abs(vWorld.y - 1.75), 0.14)) * step(0.8, min(diffuseColor.r, diffuseColor.b)); // on white only
    vec3 side = mix(diffuseColor.rgb, vec3(1.0, 0.27, 0.12), stripe) * (1.0 - 0.3 * lines(along / 3.0, 0.008));
    side *= 1.0 - 0.55 * (1.0 - above(abs(vWorld.y), 0.24));
    diffuseColor.rgb = mix(side, diffuseColor.rgb, step(0.3, abs(vFacing.y)));`,
  terrain: /* glsl */ `
    vec3 grass = diffuseColor.rgb * (1.0 + 0.06 * checker(vWorld.xz / 2.0)) + vec3(0.03, 0.02, 0.0) * clamp(vWorld.y, -2.0, 4.0);
    diffuseColor.rgb = mix(vec3(0.42, 0.33, 0.22), grass, smoothstep(0.68, 0.86, normalize(vFacing).y));`,
  ball: /* glsl */ `
    vec3 d = normalize(vLocal);
    float white = above(d.x * d.z, 0.0) * (1.0 - above(abs(d.y), 0.3)) + above(abs(d.y), 0.88);
    float ink = above(abs(d.y), 0.3) - above(abs(d.y), 0.36);
    diffuseColor.rgb = mix(mix(diffuseColor.rgb, vec3(0.95), white), diffuseColor.rgb * 0.15, ink);`,
  avatar: /* glsl */ `
    vec3 n = normalize(vLocalFacing);
    float front = step(0.0, n.z);
    float visor = front * (1.0 - above(length(vec2(max(abs(n.x) - 0.4, 0.0), n.y - 0.33)), 0.27));
    float eyes = front * (1.0 - above(length(vec2(abs(n.x) - 0.28, 0.7 * (n.y - 0.33))), 0.1));
    float boots = 1.0 - above(n.y, -0.3), belt = 1.0 - above(abs(vLocal.y + 0.1), 0.04);
    diffuseColor.rgb = mix(diffuseColor.rgb * (1.0 - 0.6 * boots), vec3(0.95), belt);
    diffuseColor.rgb = mix(mix(diffuseColor.rgb, vec3(0.02, 0.03, 0.07), visor), vec3(1.6), eyes);`,
  wheel: /* glsl */ `
    float hub = 1.0 - above(length(vLocal.yz), 0.58);
    float spokes = 1.0 - above(min(abs(vLocal.y), abs(vLocal.z)), 0.1);
    diffuseColor.rgb = mix(vec3(0.035), mix(vec3(0.15), vec3(0.9), spokes), hub);`,
  water: /* glsl */ `
    vec2 p = vWorld.xz - drift;
    p += 0.55 * sin(p.yx * 0.9 + time * vec2(0.9, 0.7)) + 0.25 * sin(p.yx * 2.1 - time * vec2(1.1, 1.4));
    float swell = sin(p.x * 1.3) + sin(p.y * 1.5) + sin((p.x + p.y) * 0.45);
    float sharp = clamp(1.0 - fwidth(swell), 0.0, 1.0);
    float crest = sharp * (1.0 - smoothstep(0.0, 0.1 + fwidth(swell), abs(swell - 0.9)));
    float glance = pow(1.0 - abs(normalize(cameraPosition - vWorld).y), 4.0);
    diffuseColor.rgb = mix(diffuseColor.rgb * (1.0 + 0.07 * swell * sharp), vec3(0.75, 0.92, 1.0), 0.3 * crest + 0.4 * glance);
    diffuseColor.a = mix(diffuseColor.a, 1.0, glance);`,
  portal: /* glsl */ `
    vec3 n = abs(vLocalFacing);
    vec2 p = n.z > max(n.x, n.y) ? vLocal.xy : n.x > n.y ? vLocal.zy : vLocal.xz;
    float r = length(p), arms = 0.5 + 0.5 * sin(3.0 * atan(p.y, p.x + 1e-6) + 7.0 * r + 4.0 * time), core = exp(-2.5 * r * r);
    totalEmissiveRadiance += mix(diffuseColor.rgb, vec3(0.3, 0.9, 1.0), arms * arms * exp(-0.7 * r)) + core;
    diffuseColor = vec4(0.1 * diffuseColor.rgb, 0.7 + 0.3 * max(arms, core));`,
};

// All patterns share one program, because compiling is the slowest part of starting.
const choice = Object.values(patterns)
  .map((code, index) => `if (pattern == ${index}) {${code}\n}`)
  .join(" else ");

/** What moves the water's ripples: seconds, and the metres along x and z that the current has carried them. */
export interface WaterUniforms {
  time: THREE.IUniform<number>;
  drift: THREE.IUniform<THREE.Vector2>;
}

/** Each frequency in the water and the portal is a multiple of 0.05, so both repeat after this, in time and space. */
const period = 40 * Math.PI;

/** Keeps the uniforms small, since a shader's floats would make the ripples jerk on a page that stays open for days. */
export function advanceWater({ time, drift }: WaterUniforms, current: THREE.Vector3, seconds: number): void {
  time.value = (time.value + seconds) % period;
  drift.value.x = (drift.value.x + current.x * seconds) % period;
  drift.value.y = (drift.value.y + current.z * seconds) % period;
}

/** A material for instanced meshes that paints a pattern over each instance's colour. */
export function patterned(
  name: keyof typeof patterns,
  parameters: THREE.MeshPhongMaterialParameters,
  water?: WaterUniforms,
): THREE.Material {
  const material = new THREE.MeshPhongMaterial(parameters);
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, water, { pattern: { value: Object.keys(patterns).indexOf(name) } });
    shader.vertexShader = varyings + shader.vertexShader.replace("#include <begin_vertex>", `$&\n${setVaryings}`);
    shader.fragmentShader =
      varyings + helpers + shader.fragmentShader.replace("#include <color_fragment>", `$&\n${choice}`);
  };
  return material;
}
