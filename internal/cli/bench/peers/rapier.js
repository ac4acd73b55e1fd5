// Runs one scene on Rapier, at its defaults. It reads a job from standard input, and prints a result as bench.Result has it.
import { readFileSync } from "node:fs";
import RAPIER from "@dimforge/rapier3d-deterministic-compat";

const job = JSON.parse(readFileSync(0, "utf8"));
const timeStep = 1 / job.TickRate;
const vector = (v) => ({ x: v.X, y: v.Y, z: v.Z });
const rotation = (q) => ({ ...vector(q), w: q.W });
const points = (shape) => new Float32Array(shape.Vertices.flatMap((v) => [v.X, v.Y, v.Z]));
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
  cylinder: (b) => RAPIER.ColliderDesc.cylinder(b.HalfHeight, b.Radius),
  hull: (b) => RAPIER.ColliderDesc.convexHull(points(b)),
  mesh: (b) => RAPIER.ColliderDesc.trimesh(points(b), new Uint32Array(b.Triangles)),
};

// Rapier numbers the axes as we do, and its masks have the same bits.
const angularAxes = [RAPIER.JointAxis.AngX, RAPIER.JointAxis.AngY, RAPIER.JointAxis.AngZ];

// Its JavaScript API has no cone, so a swing is limited about each of its two axes.
function addJoint(world, def, a, b) {
  const onA = vector(def.FrameA.Position);
  const onB = vector(def.FrameB.Position);
  const joint = world.createImpulseJoint(RAPIER.JointData.generic(onA, onB, { x: 1, y: 0, z: 0 }, def.Locked), a, b, true);
  joint.setContactsEnabled(false);
  joint.setFrameX1(rotation(def.FrameA.Rotation));
  joint.setFrameX2(rotation(def.FrameB.Rotation));
  for (const limit of def.Limits ?? []) {
    const axes = angularAxes.filter((axis) => limit.Axes & (1 << axis));
    for (const axis of axes) {
      world.impulseJoints.raw.jointSetLimits(joint.handle, axis, axes.length > 1 ? -limit.Max : limit.Min, limit.Max);
    }
  }
  return { a, b, onA, onB };
}

function build() {
  const world = new RAPIER.World(vector(job.Gravity));
  world.timestep = timeStep;
  const bodies = job.Bodies.map((b) => {
    const body = world.createRigidBody(
      RAPIER.RigidBodyDesc[motions[b.Motion]]()
        .setTranslation(b.Position.X, b.Position.Y, b.Position.Z)
        .setRotation(rotation(b.Rotation))
        .setLinvel(b.Velocity.X, b.Velocity.Y, b.Velocity.Z)
        .setCanSleep(!job.NoSleep),
    );
    const shape = job.Shapes[b.Shape];
    world.createCollider(colliders[shape.Kind](shape).setDensity(1000).setFriction(0.5), body);
    return body;
  });
  const byID = [world.createRigidBody(RAPIER.RigidBodyDesc.fixed()), ...bodies];
  const pins = job.Joints.map((def) => addJoint(world, def, byID[def.A], byID[def.B]));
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
    const angle = Math.atan2(z, x) + (timeStep * 5) / 10;
    driver.setLinvel({ x: (10 * Math.cos(angle) - x) / timeStep, y: 0, z: (10 * Math.sin(angle) - z) / timeStep }, true);
  },
};

const worstGap = ({ pins }, worst) => Math.max(worst, ...pins.map((p) => 1000 * distance(pointOf(p.a, p.onA), pointOf(p.b, p.onB))));

function finalOverlap({ world }, _, isLast) {
  let deepest = 0;
  if (isLast) {
    world.forEachCollider((a) => {
      world.contactPairsWith(a, (b) => {
        world.contactPair(a, b, (manifold) => {
          for (let i = 0; i < manifold.numContacts(); i++) deepest = Math.max(deepest, -manifold.contactDist(i));
        });
      });
    });
  }
  return 1000 * deepest;
}

// Each scene's first quality figure after a step, in millimetres, given the last.
const gauges = {
  pyramid: ({ bodies }) => 1000 * distance(bodies.at(-1).translation(), vector(job.Bodies.at(-1).Position)),
  pile({ bodies }) {
    const loose = bodies.filter((body) => body.isDynamic());
    return (1000 * loose.reduce((sum, body) => sum + length(body.linvel()), 0)) / loose.length;
  },
  chains: worstGap,
  ragdolls: worstGap,
  rubble: finalOverlap,
  barrels: finalOverlap,
  terrain: finalOverlap,
};

function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

// run returns the CPU time of one of Rapier's steps: the mean, and that in the worst second.
function run(afterStep) {
  const scene = build();
  const seconds = new Array(job.Ticks / job.TickRate).fill(0);
  for (let tick = 0; tick < job.Ticks; tick++) {
    const start = cpuSeconds();
    scene.world.step();
    seconds[Math.floor(tick / job.TickRate)] += cpuSeconds() - start;
    rules[job.Scene]?.(scene);
    afterStep?.(scene, tick === job.Ticks - 1);
  }
  scene.world.free();
  return { mean: seconds.reduce((sum, spent) => sum + spent) / job.Ticks, worst: Math.max(...seconds) / job.TickRate };
}

await RAPIER.init();
// As for the other engines, a first run judges the quality, and lets the compiler warm up.
const gauge = gauges[job.Scene];
let value = 0;
run((scene, isLast) => {
  value = gauge?.(scene, value, isLast);
});
const times = Array.from({ length: job.Runs }, () => run());
const result = {
  engine_version: RAPIER.version(),
  step_seconds: Math.min(...times.map((time) => time.mean)),
  worst_second_step_seconds: Math.min(...times.map((time) => time.worst)),
  qualities: gauge && [{ value }],
};
console.log(JSON.stringify(result));
