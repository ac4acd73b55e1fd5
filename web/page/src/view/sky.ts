import * as THREE from "three";
import { cloudTexture } from "./textures";

const hazeColor = 0xd7e9fa;
const towardSun = new THREE.Vector3(-0.72, 0.66, 0.2).normalize();
/** How far from the focus the sun's camera stands, in metres. */
const sunDistance = 120;

const vertexShader = /* glsl */ `
  varying vec3 direction;
  void main() {
    direction = position;
    gl_Position = (projectionMatrix * vec4(mat3(viewMatrix) * position, 1.0)).xyww;
  }`;

// Colours here are sRGB. There is a layer of cloud overhead, and a thicker one far below.
const fragmentShader = /* glsl */ `
  uniform sampler2D clouds;
  uniform vec3 haze, towardSun;
  uniform float drift;
  varying vec3 direction;
  void main() {
    vec3 d = normalize(direction);
    float height = abs(d.y);
    vec2 p = d.xz / (height + 0.14) * 0.16 + vec2(drift, step(0.0, d.y) * 0.37);
    float density = texture2D(clouds, p).r;
    float cover = smoothstep(0.46, 0.66, density + 0.07 * step(d.y, 0.0));
    vec3 clear = mix(vec3(0.47, 0.72, 0.97), vec3(0.17, 0.44, 0.88), smoothstep(0.05, 0.7, height));
    vec3 color = mix(clear, mix(vec3(0.88, 0.92, 0.99), vec3(1.0, 0.99, 0.97), cover), cover);
    color = mix(haze, color, smoothstep(0.0, 0.16, height));
    float sun = max(dot(d, towardSun), 0.0);
    gl_FragColor = vec4(color + vec3(1.0, 0.85, 0.6) * (0.25 * pow(sun, 24.0) + pow(sun, 900.0)), 1.0);
  }`;

const sunFrame = new THREE.Quaternion().setFromRotationMatrix(
  new THREE.Matrix4().lookAt(towardSun, new THREE.Vector3(), THREE.Object3D.DEFAULT_UP),
);
const intoSunFrame = sunFrame.clone().invert();

/** The sky, the haze and the daylight. */
export class Sky extends THREE.Group {
  readonly fog = new THREE.Fog(hazeColor, 60, 420);
  private readonly sun = new THREE.DirectionalLight(0xfff0d8, 2.2);
  private readonly drift = { value: 0 };

  constructor() {
    super();
    const uniforms = {
      clouds: { value: cloudTexture() },
      haze: { value: new THREE.Color(hazeColor).convertLinearToSRGB() },
      towardSun: { value: towardSun },
      drift: this.drift,
    };
    const dome = new THREE.Mesh(
      new THREE.BoxGeometry(),
      new THREE.ShaderMaterial({ uniforms, vertexShader, fragmentShader, side: THREE.BackSide, depthWrite: false }),
    );
    dome.frustumCulled = false;
    dome.renderOrder = 2;
    this.sun.castShadow = true;
    this.sun.shadow.camera.far = 2 * sunDistance;
    this.sun.shadow.radius = 2.5;
    this.add(dome, this.sun, this.sun.target, new THREE.HemisphereLight(0xdcebff, 0xcdbfb0, 2));
  }

  /** Sets the shadow map's side in texels. */
  setShadowSize(size: number): void {
    const { shadow } = this.sun;
    if (shadow.mapSize.x === size) return;
    shadow.mapSize.set(size, size);
    shadow.radius = Math.max(1, size / 900);
    shadow.map?.dispose();
    shadow.map = null;
  }

  /** Keeps the shadows around what the camera looks at, from a distance in metres. */
  update(seconds: number, focus: THREE.Vector3, distance: number): void {
    this.drift.value = (this.drift.value + 0.002 * seconds) % 1;
    this.fog.near = 50 + distance;
    this.fog.far = 400 + distance;

    // Reach and centre move in whole steps, or the shadows' edges would crawl.
    const { shadow, target } = this.sun;
    const reach = 16 * Math.ceil(1 + distance / 16);
    const texel = (2 * reach) / shadow.mapSize.x;
    Object.assign(shadow.camera, { left: -reach, right: reach, top: reach, bottom: -reach });
    shadow.camera.updateProjectionMatrix();
    shadow.normalBias = 1.2 * texel;
    target.position.copy(focus).applyQuaternion(intoSunFrame).divideScalar(texel).round();
    target.position.multiplyScalar(texel).applyQuaternion(sunFrame);
    this.sun.position.copy(target.position).addScaledVector(towardSun, sunDistance);
  }
}
