/** The version and the files of the site, which the build defines for the service worker. */
declare const BUILD: { version: string; files: string[] };

/** The part of a service worker's scope that we use. TypeScript's own types for it clash with those of a page. */
interface ServiceWorkerScope {
  registration: ServiceWorkerRegistration;
  clients: { claim(): Promise<void> };
  addEventListener(name: string, listener: (event: ServiceWorkerEvent) => void): void;
}

interface ServiceWorkerEvent {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}
