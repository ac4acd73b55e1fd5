import * as THREE from "three";
import { goal, halfLength, halfWidth, rampRadius, teams } from "./game";

/** Builds the visible stadium from the collision mesh: turf on the floor and ramps, netting above, and stands around. */
export function makeStadium(collider: THREE.BufferGeometry): THREE.Object3D {
  const points = collider.getAttribute("position");
  const turf: number[] = [];
  const netting: number[] = [];
  for (let first = 0; first < points.count; first += 3) {
    const corners = [first, first + 1, first + 2];
    const top = Math.max(...corners.map((i) => points.getY(i)));
    const inGoal = corners.some((i) => Math.abs(points.getZ(i)) > halfLength + 1);
    (top < (inGoal ? 0.1 : rampRadius + 0.1) ? turf : netting).push(...corners);
  }
  // The turf's picture is projected from above.
  const uv = Array.from({ length: points.count }, (_, i) => [
    0.5 + points.getX(i) / (2 * halfWidth),
    0.5 - points.getZ(i) / (2 * (halfLength + goal.depth)),
  ]);
  collider.setAttribute("uv", new THREE.Float32BufferAttribute(uv.flat(), 2));

  const pitch = new THREE.Mesh(collider.clone().setIndex(turf), new THREE.MeshLambertMaterial({ map: paintPitch() }));
  pitch.receiveShadow = true;
  const net = new THREE.Mesh(collider.setIndex(netting), netMaterial());
  return new THREE.Group().add(pitch, net, makePosts(-1, teams[0].color), makePosts(1, teams[1].color), makeStands());
}

function paint(width: number, height: number, draw: (context: CanvasRenderingContext2D) => void): THREE.Texture {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = canvas.getContext("2d");
  if (context) draw(context);
  return Object.assign(new THREE.CanvasTexture(canvas), { colorSpace: THREE.SRGBColorSpace, anisotropy: 8 });
}

function paintPitch(): THREE.Texture {
  const perMetre = 20;
  const reach = halfLength + goal.depth;
  const [x, z] = [halfWidth - rampRadius, halfLength - rampRadius];
  return paint(2 * halfWidth * perMetre, 2 * reach * perMetre, (context) => {
    context.scale(perMetre, perMetre);
    context.translate(halfWidth, reach);
    for (const [half, team] of teams.entries()) {
      context.fillStyle = team.color;
      context.fillRect(-halfWidth, (half - 1) * reach, 2 * halfWidth, reach);
    }
    context.fillStyle = "#1a244470";
    context.fillRect(-halfWidth, -reach, 2 * halfWidth, 2 * reach);

    const field = new Path2D();
    field.roundRect(-x, -z, 2 * x, 2 * z, 7.5);
    field.rect(-goal.halfWidth, -halfLength, 2 * goal.halfWidth, 2 * halfLength);
    context.clip(field);
    for (let stripe = -10; stripe < 10; stripe++) {
      context.fillStyle = stripe % 2 ? "#3c9447" : "#48a552";
      context.fillRect(-x, 4 * stripe, 2 * x, 4.1);
    }

    Object.assign(context, { strokeStyle: "#f2f8f0", lineWidth: 0.25 });
    context.beginPath();
    context.arc(0, 0, 8, 0, 2 * Math.PI);
    context.moveTo(-x, 0);
    context.lineTo(x, 0);
    for (const end of [-1, 1]) {
      context.rect(-14, end * halfLength, 28, -end * 15);
      context.rect(-goal.halfWidth, end * (halfLength - 0.12), 2 * goal.halfWidth, -end * 8);
    }
    context.stroke();
  });
}

/** A grid in each half's colour, which fades toward the roof. It is seen only from inside, so it never hides the game. */
function netMaterial(): THREE.Material {
  return new THREE.ShaderMaterial({
    transparent: true,
    depthWrite: false,
    uniforms: { colors: { value: teams.map((team) => new THREE.Color(team.color).convertLinearToSRGB()) } },
    vertexShader: /* glsl */ `
      varying vec3 point;
      void main() {
        point = position;
        gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
      }`,
    fragmentShader: /* glsl */ `
      uniform vec3 colors[2];
      varying vec3 point;
      void main() {
        float inGoal = step(${halfLength}.01, abs(point.z));
        vec3 cell = point / mix(3.0, 0.75, inGoal) + 0.25;
        vec3 away = abs(fract(cell) - 0.5) / (fwidth(cell) + 1e-5);
        float line = 1.0 - min(min(min(away.x, away.y), away.z), 1.0);
        float fill = mix(0.22, 0.7, inGoal), fade = 1.0 - smoothstep(6.0, 19.0, point.y);
        gl_FragColor = vec4(mix(point.z < 0.0 ? colors[0] : colors[1], vec3(1.0), 0.5 * line), mix(fill, 0.8, line) * fade);
      }`,
  });
}

function makePosts(end: number, color: string): THREE.Object3D {
  const corner = (x: number, y: number) => new THREE.Vector3(x * goal.halfWidth, y * goal.height, end * halfLength);
  const bars = [
    new THREE.LineCurve3(corner(-1, 0), corner(-1, 1.04)),
    new THREE.LineCurve3(corner(-1, 1), corner(1, 1)),
    new THREE.LineCurve3(corner(1, 0), corner(1, 1.04)),
  ];
  const glow = new THREE.MeshBasicMaterial({ color: new THREE.Color(color).offsetHSL(0, 0, 0.12) });
  return new THREE.Group().add(...bars.map((bar) => new THREE.Mesh(new THREE.TubeGeometry(bar, 1, 0.28), glow)));
}

function makeStands(): THREE.Object3D {
  const shirts = [teams[0].color, teams[1].color, "#e8ecf5", "#59647f", "#39435c"];
  const crowd = paint(256, 256, (context) => {
    context.fillStyle = "#1b2338";
    context.fillRect(0, 0, 256, 256);
    for (let row = 0; row < 25; row++) {
      for (let seat = 0; seat < 30 && row % 9 < 8; seat++) {
        context.fillStyle = shirts[Math.floor(Math.random() * shirts.length)] ?? "";
        context.fillRect(8 * seat + 2 * Math.random(), 8 + 10 * row, 4, 5);
      }
    }
  });
  crowd.wrapS = THREE.RepeatWrapping;
  crowd.repeat.x = 16;
  const bowl = new THREE.Mesh(
    new THREE.CylinderGeometry(1.5, 1, 20, 48, 1, true).translate(0, 9, 0),
    new THREE.MeshBasicMaterial({ map: crowd, side: THREE.BackSide }),
  );
  const apron = new THREE.Mesh(
    new THREE.CircleGeometry(1.02, 48).rotateX(-Math.PI / 2).translate(0, -0.5, 0),
    new THREE.MeshBasicMaterial({ color: 0x1b2338 }),
  );
  apron.renderOrder = 1; // after the pitch, so that the depth test skips most of its pixels
  const stands = new THREE.Group().add(bowl, apron);
  stands.scale.set(halfWidth + 12, 1, halfLength + 16);
  return stands;
}
