// Sends one file to the portal in parts. It rides out outages, and resumes only with the very same bytes.

const PARALLEL = 4;
const STALLED_MS = 60_000;
const LONGEST_PAUSE_MS = 15_000;

/** Trying again would not help. */
export class Refused extends Error {
  constructor(message, code = "") {
    super(message);
    this.code = code;
  }
}

export class Upload {
  /** `on` has progress(bytes stored or on their way) and trouble(message, or null once it has passed). */
  constructor(api, file, on) {
    Object.assign(this, { api, file, on, receipt: null, stop: new AbortController() });
  }

  /** Takes up an earlier upload, if every part that it has seen is the same in this file. */
  async resume(receipt, description) {
    this.receipt = receipt;
    try {
      const parts = await this.#persist(() => this.#ask("GET", "/parts"));
      for (const [number, sha256] of Object.entries(parts.sha256)) {
        this.stop.signal.throwIfAborted();
        if (!sha256 || sha256 !== (await hash(await this.#part(number, parts.part_size)))) throw new Refused("");
      }
    } catch (error) {
      this.receipt = null;
      if (error instanceof Refused) return false;
      throw error;
    }
    await this.#persist(() => this.#ask("PATCH", "", { description }));
    return true;
  }

  async create(request, headBytes, tailBytes) {
    const { name, size } = this.file;
    const head = base64(await read(this.file.slice(0, headBytes)));
    const tail = base64(await read(this.file.slice(Math.max(0, size - tailBytes))));
    this.receipt = await this.#persist(() => this.#ask("POST", "", { ...request, file_name: name, size, head, tail }));
  }

  /** Sends the parts that are missing, and completes the upload. After pause(), call it again to go on. */
  async send() {
    this.stop = new AbortController();
    const { signal } = this.stop;
    await this.#persist(async () => {
      const parts = await this.#ask("GET", "/parts");
      const sent = new Map(parts.stored.map((number) => [number, parts.part_size]));
      const missing = Array.from({ length: parts.part_count }, (_, n) => n + 1).filter((number) => !sent.has(number));
      const report = () => this.on.progress(Math.min(this.file.size, [...sent.values()].reduce((a, b) => a + b, 0)));
      const work = async () => {
        while (missing.length) {
          const number = missing.shift();
          await this.#sendPart(number, parts.part_size, signal, (bytes) => report(sent.set(number, bytes)));
        }
      };
      report();
      await Promise.all(Array.from({ length: PARALLEL }, work));
      await this.#ask("POST", "/complete");
    });
  }

  pause() {
    this.stop.abort();
  }

  async #sendPart(number, partSize, signal, progress) {
    const data = await this.#part(number, partSize);
    const parts = [{ number, sha256: await hash(data) }];
    // Every try has a fresh URL, so an expired one is just another failed try.
    const tryOnce = async () => put((await this.#ask("POST", "/parts", { parts })).urls[number], data, signal, progress);
    await this.#persist(tryOnce, signal).catch((error) => {
      if (error.code !== "upload_complete") throw error; // by another tab
    });
  }

  #part(number, partSize) {
    return read(this.file.slice((number - 1) * partSize, number * partSize));
  }

  async #persist(action, signal = this.stop.signal) {
    for (let pause = 250; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
      signal.throwIfAborted();
      try {
        const answer = await action();
        this.on.trouble(null);
        return answer;
      } catch (error) {
        signal.throwIfAborted();
        if (error instanceof Refused && error.code !== "parts_missing") throw error;
        if (pause >= 1000) this.on.trouble(error.detail ?? "The connection is down.");
        await sleep(pause, signal);
      }
    }
  }

  async #ask(method, path, body) {
    const { id, token } = this.receipt ?? {};
    const response = await fetch(id ? `${this.api}/${id}${path}` : this.api, {
      method,
      headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
      body: body && JSON.stringify(body),
      cache: "no-store",
      signal: AbortSignal.any([this.stop.signal, AbortSignal.timeout(STALLED_MS)]),
    });
    if (response.ok) return response.json();
    const { detail = `The portal answered ${response.status}.`, code } = await response.json().catch(() => ({}));
    if ([408, 500, 502, 503, 504].includes(response.status)) throw Object.assign(new Error(detail), { detail });
    throw new Refused(detail, code);
  }
}

/** A submission's status, or null if the portal does not answer. It is "unknown" if the receipt no longer works. */
export function statusOf(api, receipt) {
  return askOnce("GET", `${api}/${receipt.id}`, receipt);
}

/** Cancels an upload, unless it is complete. Gives its status afterwards, as statusOf() does. */
export function cancel(api, receipt) {
  return askOnce("DELETE", `${api}/${receipt.id}/parts`, receipt);
}

async function askOnce(method, url, { token }) {
  const headers = { Authorization: `Bearer ${token}` };
  try {
    const response = await fetch(url, { method, headers, cache: "no-store", signal: AbortSignal.timeout(10_000) });
    if (response.status === 404) return "unknown";
    return response.ok ? (await response.json()).status : null;
  } catch {
    return null;
  }
}

// XMLHttpRequest, since fetch does not report an upload's progress.
function put(url, data, signal, progress) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    const abort = () => request.abort();
    let watchdog = setTimeout(abort, STALLED_MS);
    request.upload.onprogress = (event) => {
      clearTimeout(watchdog);
      watchdog = setTimeout(abort, STALLED_MS);
      progress(event.loaded);
    };
    request.onloadend = () => {
      clearTimeout(watchdog);
      signal.removeEventListener("abort", abort);
      if (request.status === 200) return resolve(progress(data.byteLength));
      if (!signal.aborted) progress(0);
      reject({ detail: request.status ? `The store answered ${request.status}.` : undefined });
    };
    signal.addEventListener("abort", abort);
    request.open("PUT", url);
    request.send(new Blob([data]));
  });
}

function sleep(milliseconds, signal) {
  return new Promise((resolve) => {
    setTimeout(resolve, milliseconds);
    signal.addEventListener("abort", resolve, { once: true });
  });
}

async function read(blob) {
  try {
    return await blob.arrayBuffer();
  } catch {
    throw new Refused("The file cannot be read: it is a folder, or has changed or moved. Choose it again.");
  }
}

/** Empty on a plain-http site away from loopback, where browsers offer no hashing. Such an upload is never resumed. */
async function hash(data) {
  if (!crypto.subtle) return "";
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", data));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function base64(data) {
  return btoa(Array.from(new Uint8Array(data), (byte) => String.fromCharCode(byte)).join(""));
}
