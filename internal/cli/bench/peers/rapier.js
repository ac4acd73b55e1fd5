// Runs one scene on Rapier, at its defaults. It reads a job from standard input, and prints a result as bench.Result has it.
import { readFileSync } from "node:fs";
import RAPIER from "@dimforge/rapier3d-deterministic-compat";

const job = JSON.parse(readFileSync(0, "utf8"));
const vector = (v) => ({ x: v.X, y: v.Y, z: v.Z });
const length = (v) => Math.hypot(v.x, v.y, v.z);
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);
const cross = (a, b) => ({ x: a.y * b.z - a.z * b.y, y: a.z * b.x - a.x * b.z, z: a.x * b.y - a.y * b.x });

function pointOf(body, v) {
  const q = body.rotation();
  const p = body.translation();
  const t = cross(q, v);
  const u = cross(q, t);
  return { x: p.x + v.x + 2 * (q.w * t.x + u.x), y: p.y + v.y + 2 * (q.w * t.y + u.y), z: p.z + v.z + 2 * (q.w * t.z + u.z) };
}

const motions = { dynamic: "dynamic", kinematic: "kinematicVelocityBased", static: "fixed" };
const colliders = {
  box: (b) => RAPIER.ColliderDesc.cuboid(b.Size.X / 2, b.Size.Y / 2, b.Size.Z / 2),
  sphere: (b) => RAPIER.ColliderDesc.ball(b.Radius),
  capsule: (b) => RAPIER.ColliderDesc.capsule(b.HalfHeight, b.Radius),
};

function build() {
  const world = new RAPIER.World(vector(job.Gravity));
  world.timestep = job.TimeStep;
  const bodies = job.Bodies.map((b) => {
    const body = world.createRigidBody(
      RAPIER.RigidBodyDesc[motions[b.Motion]]()
        .setTranslation(b.Position.X, b.Position.Y, b.Position.Z)
        .setRotation({ ...vector(b.Rotation), w: b.Rotation.W })
        .setLinvel(b.Velocity.X, b.Velocity.Y, b.Velocity.Z)
        .setCanSleep(!job.NoSleep),
    );
    world.createCollider(colliders[b.Shape](b).setDensity(1000).setFriction(0.5), body);
    return body;
  });
  const byID = [world.createRigidBody(RAPIER.RigidBodyDesc.fixed()), ...bodies];
  const pins = job.Pins.map((pin) => ({ a: byID[pin.A], b: byID[pin.B], onA: vector(pin.OnA), onB: vector(pin.OnB) }));
  for (const { a, b, onA, onB } of pins) {
    world.createImpulseJoint(RAPIER.JointData.spherical(onA, onB), a, b, true).setContactsEnabled(false);
  }
  return { world, bodies, pins };
}

// What the scenes' games do after each step.
const rules = {
  huddle({ bodies }) {
    for (const ball of bodies.slice(1, 17)) {
      const { x, z } = ball.translation();
      const scale = (-5 * ball.mass()) / Math.hypot(x, z);
      ball.resetForces(false);
      ball.addForce({ x: x * scale, y: 0, z: z * scale }, true);
    }
  },
  field({ bodies: [, driver] }) {
    const { x, z } = driver.translation();
    const angle = Math.atan2(z, x) + (job.TimeStep * 5) / 10;
    driver.setLinvel({ x: (10 * Math.cos(angle) - x) / job.TimeStep, y: 0, z: (10 * Math.sin(angle) - z) / job.TimeStep }, true);
  },
};

// The quality figures after a step, in millimetres, given the last.
const gauges = {
  pyramid: ({ bodies }) => 1000 * distance(bodies.at(-1).translation(), vector(job.Bodies.at(-1).Position)),
  pile({ bodies }) {
    const loose = bodies.filter((body) => body.isDynamic());
    return (1000 * loose.reduce((sum, body) => sum + length(body.linvel()), 0)) / loose.length;
  },
  chains: ({ pins }, worst) => Math.max(worst, ...pins.map((p) => 1000 * distance(pointOf(p.a, p.onA), pointOf(p.b, p.onB)))),
};

function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

// run returns the CPU time of Rapier's steps alone, for each tick.
function run(afterStep) {
  const scene = build();
  let spent = 0;
  for (let tick = 0; tick < job.Ticks; tick++) {
    const start = cpuSeconds();
    scene.world.step();
    spent += cpuSeconds() - start;
    rules[job.Scene]?.(scene);
    afterStep?.(scene);
  }
  scene.world.free();
  return spent / job.Ticks;
}

await RAPIER.init();
// As for the other engines, a first run judges the quality, and lets the compiler warm up.
const gauge = gauges[job.Scene];
let value = 0;
run((scene) => {
  value = gauge?.(scene, value);
});
const times = Array.from({ length: job.Runs }, () => run());
console.log(JSON.stringify({ engine_version: RAPIER.version(), step_seconds: Math.min(...times), quality: gauge && { value } }));
