import * as THREE from "three";
import type { Body, Shape } from "../client/model";
import { patterned, type WaterUniforms } from "./patterns";
import { crateTexture } from "./textures";

export type Style =
  | "crate"
  | "ball"
  | "floor"
  | "court"
  | "wall"
  | "terrain"
  | "ladder"
  | "avatar"
  | "water"
  | "plain"
  | "sensor"
  | "portal";
export type Materials = Record<Style | "wheel" | "flame", THREE.Material>;

/** Chooses by the body's kind, and failing that by its shape. */
export function styleOf(body: Body, shape: Shape): Style {
  if (body.current) return "water";
  if (body.sensor) return body.kind === "portal" ? "portal" : "sensor";
  if (body.avatar) return "avatar";
  switch (body.kind) {
    case "floor":
      return body.color ? "floor" : "court";
    case "crate":
    case "ball":
    case "wall":
    case "terrain":
    case "ladder":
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
  avatar: bright,
  ladder: [0xffc93c],
  water: [0x1592c9],
  floor: [0x6d9cc0],
  court: [0x6d9cc0],
  wall: [0xeef2fa],
  terrain: [0x74b85a],
  sensor: [0x5ff2d0],
  portal: [0x8a4dff],
};

export function colorOf(body: { id: string; color: number }, style: Style): number {
  if (body.color) return body.color;
  const palette = palettes[style];
  const scatter = [...body.id].reduce((hash, digit) => Math.imul(hash ^ digit.charCodeAt(0), 0x9e3779b1) >>> 8, 1);
  return palette[scatter % palette.length] ?? 0xffffff;
}

/** One material per style, for instanced meshes. Each instance brings its own colour. */
export function buildMaterials(water: WaterUniforms): Materials {
  const matte = { specular: 0x0a0a0a, shininess: 12 };
  const seeThrough = { transparent: true, depthWrite: false, side: THREE.DoubleSide, forceSinglePass: true };
  return {
    crate: new THREE.MeshPhongMaterial({ ...matte, map: crateTexture() }),
    ball: patterned("ball", { specular: 0x777777, shininess: 90 }),
    floor: patterned("floor", { specular: 0x1c1c1c, shininess: 24 }),
    court: patterned("court", { specular: 0x1c1c1c, shininess: 24 }),
    wall: patterned("wall", matte),
    terrain: patterned("terrain", { ...matte, side: THREE.DoubleSide, shadowSide: THREE.BackSide }),
    plain: patterned("plain", { specular: 0x303030, shininess: 40 }),
    ladder: patterned("plain", matte),
    avatar: patterned("avatar", { specular: 0x555555, shininess: 60 }),
    wheel: patterned("wheel", matte),
    water: patterned("water", { ...seeThrough, opacity: 0.66, specular: 0x444444, shininess: 120 }, water),
    portal: patterned("portal", { transparent: true, depthWrite: false, specular: 0 }, water),
    flame: new THREE.MeshBasicMaterial({ ...seeThrough, opacity: 0.7 }),
    sensor: new THREE.MeshBasicMaterial({ ...seeThrough, opacity: 0.22 }),
  };
}
