// The last scene downloaded for each sector. The Go client checks its hash before using it.
// Browsers may forbid storage; the page then downloads each time.

const store = "scenes";
/** Storage that has not answered by then is not waited for. */
const patienceMs = 3000;

function result<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function use<T>(mode: IDBTransactionMode, ask: (scenes: IDBObjectStore) => IDBRequest<T>): Promise<T> {
  const opening = indexedDB.open("entrain");
  opening.onupgradeneeded = () => opening.result.createObjectStore(store);
  const database = await result(opening);
  return result(ask(database.transaction(store, mode).objectStore(store))).finally(() => database.close());
}

export async function loadScene(sector: string): Promise<Uint8Array | undefined> {
  const found: unknown = await Promise.race([
    use("readonly", (scenes) => scenes.get(sector)).catch(() => undefined),
    new Promise((resolve) => setTimeout(resolve, patienceMs)),
  ]);
  return found instanceof Uint8Array ? found : undefined;
}

export function storeScene(sector: string, scene: Uint8Array): void {
  use("readwrite", (scenes) => scenes.put(scene, sector)).catch(() => {});
}
