import type { Body } from "entrain";
import * as THREE from "three";
import type { ScriptBody } from "./roster";

type Make = (body: Body) => THREE.Object3D | undefined;

/** The objects that a script draws in place of bodies. */
export class Costumes extends THREE.Group {
  private make: Make = () => undefined;
  /** `look` is what the script was shown. A carrier leaves the object's own transform to the script. */
  private readonly worn = new Map<ScriptBody, { look: string; carrier?: THREE.Group }>();

  /** Takes off all that an earlier function made. */
  use(make: Make): void {
    this.make = make;
    this.fit([]);
  }

  /** Returns the ids of the bodies that have a costume. */
  fit(bodies: ScriptBody[]): Set<string> {
    const present = new Set(bodies);
    for (const [body, { look, carrier }] of this.worn) {
      if (present.has(body) && look === lookOf(body)) continue;
      carrier?.removeFromParent().traverse(release);
      this.worn.delete(body);
    }
    for (const body of bodies) {
      if (this.worn.has(body)) continue;
      const object = this.make(body);
      const carrier = object ? new THREE.Group().add(object) : undefined;
      if (carrier) this.add(carrier);
      this.worn.set(body, { look: lookOf(body), carrier });
    }
    return new Set(bodies.flatMap((body) => (this.worn.get(body)?.carrier ? body.id : [])));
  }

  place(): void {
    for (const [body, { carrier }] of this.worn) {
      carrier?.position.copy(body.position);
      carrier?.quaternion.copy(body.quaternion);
    }
  }
}

function lookOf({ description: { name, kind, color, shape } }: ScriptBody): string {
  return `${name} ${kind} ${color} ${shape}`;
}

/** What is shared with another costume is sent to the GPU again at its next use. */
function release(object: THREE.Object3D): void {
  const { geometry, material } = object as Partial<THREE.Mesh>;
  for (const used of [geometry, material].flat()) used?.dispose();
}
