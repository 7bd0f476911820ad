// @ts-check
// Keeps a copy of the site, so that it works offline. The build puts a definition of BUILD before this text.
// A new build takes over once every tab of the old one has closed, so a page never mixes the files of two builds.

/* global BUILD */

const scope = /** @type {ServiceWorkerScope} */ (/** @type {unknown} */ (self));
// Other sites may share the origin, and with it the store of caches.
const prefix = `mipskit ${scope.registration.scope} `;
const cacheName = prefix + BUILD.version;

scope.addEventListener("install", (event) => {
  const requests = BUILD.files.map((file) => new Request(file, { cache: "no-cache" }));
  event.waitUntil(caches.open(cacheName).then((cache) => cache.addAll(requests)));
});

scope.addEventListener("activate", (event) => {
  const dropOthers = async () => {
    for (const other of await caches.keys()) if (other.startsWith(prefix) && other !== cacheName) await caches.delete(other);
    await scope.clients.claim();
  };
  event.waitUntil(dropOthers());
});

scope.addEventListener("fetch", (event) => {
  const stored = caches.match(event.request, { cacheName, ignoreSearch: true, ignoreVary: true });
  event.respondWith(stored.then((response) => response ?? fetch(event.request)));
});
