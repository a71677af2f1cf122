// Sends one file to the portal in parts. It rides out outages, and resumes only with the very same bytes.

const PARALLEL = 4;
const STALLED_MS = 60_000;
const LONGEST_PAUSE_MS = 15_000;
const MOST_ROUNDS = 4; // of asking which parts are stored and sending the rest
const MOST_FAILURES = 10; // of one part, while the portal answers and no other part arrives
const MOST_BLOCKED = 3; // tries of one part that the browser does not let start
const CONNECTION_DOWN = "The connection is down.";
const MAINTAINERS = `the maintainers (${location.origin}/about/)`;
const TELL = `Nothing is wrong with your file. Tell ${MAINTAINERS}: memboard doctor shows them what to change.`;

/** Trying again would not help. */
export class Refused extends Error {
  constructor(message, code = "") {
    super(message);
    this.code = code;
  }
}

/** No usable answer came, which may pass. No other error is tried again. */
class Unreachable extends Error {}

export class Upload {
  #arrivals = 0;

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

  async create(request, headBytes, tailBytes, csrfToken) {
    const { name, size } = this.file;
    const head = base64(await read(this.file.slice(0, headBytes)));
    const tail = base64(await read(this.file.slice(Math.max(0, size - tailBytes))));
    const body = { ...request, file_name: name, size, head, tail };
    this.receipt = await this.#persist(() => this.#ask("POST", "", body, csrfToken && { "X-CSRFToken": csrfToken }));
  }

  /** Sends the parts that are missing, and completes the upload. After pause(), call it again to go on. */
  async send() {
    this.stop = new AbortController();
    const { signal } = this.stop;
    for (let round = 0; round < MOST_ROUNDS; round++) {
      try {
        await this.#sendMissing(signal);
        await this.#persist(() => this.#ask("POST", "/complete"), signal);
        return;
      } catch (error) {
        if (error.code !== "parts_missing") throw error;
      }
    }
    throw new Refused(`The portal's store keeps losing this upload. ${TELL}`);
  }

  pause() {
    this.stop.abort();
  }

  async #sendMissing(signal) {
    const parts = await this.#persist(() => this.#ask("GET", "/parts"), signal);
    const sent = new Map(parts.stored.map((number) => [number, parts.part_size]));
    const missing = Array.from({ length: parts.part_count }, (_, n) => n + 1).filter((number) => !sent.has(number));
    const report = () => this.on.progress(Math.min(this.file.size, [...sent.values()].reduce((a, b) => a + b, 0)));
    const work = async () => {
      while (missing.length) {
        const number = missing.shift();
        try {
          await this.#sendPart(number, parts.part_size, signal, (bytes) => report(sent.set(number, bytes)));
        } catch (error) {
          missing.length = 0;
          if (error.code === "parts_missing") return; // completing then starts the next round
          if (error.code !== "upload_complete") throw error; // by another tab
        }
      }
    };
    report();
    await Promise.all(Array.from({ length: PARALLEL }, work));
  }

  async #sendPart(number, partSize, signal, progress) {
    const data = await this.#part(number, partSize);
    const parts = [{ number, sha256: await hash(data) }];
    let arrivals = this.#arrivals;
    let failures = 0;
    let blocked = 0;
    // Every try has a fresh URL, so an expired one is just another failed try.
    const tryOnce = async () => {
      const url = (await this.#ask("POST", "/parts", { parts })).urls[number];
      const { status, hasMoved } = await put(url, data, signal, progress);
      if (status === 200) return this.#arrivals++;
      signal.throwIfAborted();
      if (status === 404) throw new Refused("The store no longer has the upload.", "parts_missing");
      // A 404 may arrive as a broken connection. Asking restarts an upload that is lost.
      if (!status) await this.#ask("GET", "/parts");
      const { origin } = new URL(url, location.href);
      if (forbidden.has(origin)) throw new Refused(`This site's security policy forbids sending to ${origin}. ${TELL}`);
      if (arrivals !== this.#arrivals) failures = blocked = 0;
      arrivals = this.#arrivals;
      blocked = !status && !hasMoved && (await answers(origin)) ? blocked + 1 : 0;
      if (blocked === MOST_BLOCKED) throw new Refused(`The store at ${origin} takes no uploads from this site. ${TELL}`);
      const trouble = status ? `The store answered ${status}.` : `The store at ${origin} does not answer.`;
      const isBusy = status === 503 || status === 429;
      if (!isBusy && ++failures === MOST_FAILURES) {
        throw new Refused(`${trouble} Upload again later: only the rest is sent. If it lasts, tell ${MAINTAINERS}.`);
      }
      throw new Unreachable(trouble);
    };
    await this.#persist(tryOnce, signal);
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
        if (!(error instanceof Unreachable)) throw error;
        if (pause >= 1000) this.on.trouble(error.message);
        await sleep(pause, signal);
      }
    }
  }

  async #ask(method, path, body, headers) {
    const { id, token } = this.receipt ?? {};
    const options = {
      method,
      headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }), ...headers },
      body: body && JSON.stringify(body),
    };
    const { status, ok, answer } = await exchange(id ? `${this.api}/${id}${path}` : this.api, options, STALLED_MS, this.stop.signal);
    if (ok && answer) return answer;
    const { detail = `The portal answered ${status}.`, code } = answer ?? {};
    if ([408, 500, 502, 503, 504].includes(status)) throw new Unreachable(detail);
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
    const { status, ok, answer } = await exchange(url, { method, headers }, 10_000);
    if (status === 404) return "unknown";
    if (!ok) return null;
    if (answer.duplicate && answer.status === "accepted") return "duplicate";
    return answer.choices?.length ? "needs a choice" : answer.status;
  } catch {
    return null;
  }
}

/** One request, with a time limit. AbortSignal.any would be shorter, but Safari has it only from 17.4. */
async function exchange(url, options, milliseconds, signal) {
  const limit = new AbortController();
  const abort = () => limit.abort();
  const timer = setTimeout(abort, milliseconds);
  signal?.addEventListener("abort", abort);
  if (signal?.aborted) abort();
  try {
    const response = await fetch(url, { ...options, cache: "no-store", signal: limit.signal });
    return { status: response.status, ok: response.ok, answer: parsed(await response.text()) };
  } catch {
    throw new Unreachable(CONNECTION_DOWN);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

// A script sees a request that the browser blocks just as it sees a connection that is down. These two tell them apart.
const forbidden = new Set();
document.addEventListener("securitypolicyviolation", ({ effectiveDirective, blockedURI, disposition }) => {
  if (effectiveDirective === "connect-src" && disposition === "enforce") forbidden.add(new URL(blockedURI, location.href).origin);
});

/** Whether another site answers at all, whatever its CORS rule allows. */
async function answers(origin) {
  if (origin === location.origin) return false;
  return exchange(origin, { method: "HEAD", mode: "no-cors" }, 10_000).then(() => true, () => false);
}

/** Gives the status, which is 0 without an answer, and whether any bytes left. */
function put(url, data, signal, progress) {
  return new Promise((resolve) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest(); // since fetch does not report an upload's progress
    const abort = () => request.abort();
    let watchdog = setTimeout(abort, STALLED_MS);
    let hasMoved = false;
    request.upload.onprogress = (event) => {
      clearTimeout(watchdog);
      watchdog = setTimeout(abort, STALLED_MS);
      hasMoved ||= event.loaded > 0;
      progress(event.loaded);
    };
    request.onloadend = () => {
      clearTimeout(watchdog);
      signal.removeEventListener("abort", abort);
      if (request.status === 200) progress(data.byteLength);
      else if (!signal.aborted) progress(0);
      resolve({ status: request.status, hasMoved });
    };
    signal.addEventListener("abort", abort);
    request.open("PUT", url);
    // S3 checks this. The portal, whose URLs are relative, checks the SHA-256.
    if (!url.startsWith("/")) request.setRequestHeader("Content-MD5", base64(md5(data)));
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

const MD5_SHIFTS = Int32Array.of(7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21);
const MD5_SINES = Int32Array.from({ length: 64 }, (_, step) => Math.floor(Math.abs(Math.sin(step + 1)) * 2 ** 32));

/** RFC 1321. It is the checksum that S3 stores have in common, and browsers do not offer it. */
function md5(data) {
  const padded = new Uint8Array(Math.ceil((data.byteLength + 9) / 64) * 64);
  padded.set(new Uint8Array(data));
  padded[data.byteLength] = 0x80;
  const view = new DataView(padded.buffer);
  view.setBigUint64(padded.length - 8, BigInt(data.byteLength * 8), true);
  const state = Int32Array.of(0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476);
  for (let start = 0; start < padded.length; start += 64) md5Block(state, view, start);
  state.forEach((word, n) => view.setInt32(n * 4, word, true));
  return padded.buffer.slice(0, 16);
}

function md5Block(state, view, start) {
  let a = state[0], b = state[1], c = state[2], d = state[3];
  for (let step = 0; step < 64; step++) {
    let mixed, word;
    if (step < 16) {
      mixed = (b & c) | (~b & d);
      word = step;
    } else if (step < 32) {
      mixed = (d & b) | (~d & c);
      word = 5 * step + 1;
    } else if (step < 48) {
      mixed = b ^ c ^ d;
      word = 3 * step + 5;
    } else {
      mixed = c ^ (b | ~d);
      word = 7 * step;
    }
    const sum = (a + mixed + MD5_SINES[step] + view.getInt32(start + (word & 15) * 4, true)) | 0;
    const shift = MD5_SHIFTS[(step >> 4) * 4 + (step & 3)];
    a = d;
    d = c;
    c = b;
    b = (b + ((sum << shift) | (sum >>> (32 - shift)))) | 0;
  }
  state[0] += a;
  state[1] += b;
  state[2] += c;
  state[3] += d;
}
