import * as THREE from "three";

/** The same numbers in [0, 1) on every visit. */
function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** One face of a braced crate, in greys that the body's colour tints. */
export function crateTexture(): THREE.Texture {
  const size = 256;
  const rail = 34;
  const canvas = Object.assign(document.createElement("canvas"), { width: size, height: size });
  const context = canvas.getContext("2d");
  if (!context) return new THREE.Texture();
  const random = seeded(7);

  /** A plank through the face's centre, or `offset` from it, with its grain along it. */
  const plank = (angle: number, offset: number, width: number, lightness: number, raised: boolean) => {
    context.save();
    context.translate(size / 2, size / 2);
    context.rotate(angle);
    context.translate(-size, offset - width / 2);
    context.shadowColor = "#2a1400c0";
    context.shadowBlur = raised ? 10 : 0;
    context.fillStyle = `hsl(30 18% ${lightness + 6 * random()}%)`;
    context.fillRect(0, 0, 2 * size, width);
    context.shadowBlur = 0;
    for (let line = 0; line < 40; line++) {
      context.fillStyle = `rgb(70 35 0 / ${0.03 + 0.08 * random()})`;
      context.fillRect(1.5 * size * random(), (width - 1) * random(), 30 + 120 * random(), 1);
    }
    context.strokeStyle = "#2a140080";
    context.lineWidth = raised ? 1.5 : 3;
    context.strokeRect(0, 0, 2 * size, width);
    context.restore();
  };

  const slat = (size - 2 * rail) / 4;
  for (let row = 0; row < 4; row++) plank(0, (row - 1.5) * slat, slat, 70, false);
  plank(-Math.PI / 4, 0, rail, 85, true);
  for (const turn of [1, 3, 0, 2]) plank((turn * Math.PI) / 2, (size - rail) / 2, rail, 90, true);
  context.fillStyle = "#4a4f5c";
  for (const x of [rail / 2, size - rail / 2]) {
    for (const y of [rail / 2, size - rail / 2]) {
      context.beginPath();
      context.arc(x, y, 4.5, 0, 2 * Math.PI);
      context.fill();
    }
  }
  return Object.assign(new THREE.CanvasTexture(canvas), { colorSpace: THREE.SRGBColorSpace, anisotropy: 4 });
}

/** Seven stripes along U, in greys that a cloth's colour tints. */
export function stripeTexture(): THREE.Texture {
  const texelsPerStripe = 16;
  const width = 7 * texelsPerStripe;
  const data = Uint8Array.from({ length: 4 * width }, (_, at) =>
    Math.floor(at / 4 / texelsPerStripe) % 2 ? 120 : 255,
  );
  return Object.assign(new THREE.DataTexture(data, width, 1), {
    magFilter: THREE.LinearFilter,
    minFilter: THREE.LinearFilter,
    needsUpdate: true,
  });
}

/** Five octaves of value noise that tile, in the red channel. */
export function cloudTexture(): THREE.Texture {
  const size = 256;
  const random = seeded(11);
  const octaves = [4, 8, 16, 32, 64].map((cells) => ({ cells, grid: Array.from({ length: cells * cells }, random) }));
  const data = Uint8Array.from({ length: size * size }, (_, index) => {
    let sum = 0;
    for (const { cells, grid } of octaves) {
      const x = ((index % size) / size) * cells;
      const y = (Math.floor(index / size) / size) * cells;
      const at = (dx: number, dy: number) =>
        grid[(Math.floor(y + dy) % cells) * cells + (Math.floor(x + dx) % cells)] ?? 0;
      const row = (dy: number) => THREE.MathUtils.lerp(at(0, dy), at(1, dy), THREE.MathUtils.smoothstep(x % 1, 0, 1));
      sum += (THREE.MathUtils.lerp(row(0), row(1), THREE.MathUtils.smoothstep(y % 1, 0, 1)) * 2) / cells;
    }
    return 255 * sum;
  });
  return Object.assign(new THREE.DataTexture(data, size, size, THREE.RedFormat), {
    wrapS: THREE.RepeatWrapping,
    wrapT: THREE.RepeatWrapping,
    magFilter: THREE.LinearFilter,
    minFilter: THREE.LinearMipmapLinearFilter,
    generateMipmaps: true,
    needsUpdate: true,
  });
}
