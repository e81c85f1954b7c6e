// The customer of docs/tutorial.md. Ten times a second it looks up the service "hello" and calls a live copy.
// It prints each new answer, and a count of failures on Ctrl-C.
import { setTimeout as sleep } from 'node:timers/promises';

const API = process.env.DROVER_ADDR || process.env.NOMAD_ADDR || 'http://127.0.0.1:4646';
const PAUSE_MS = 100;
const TIMEOUT_MS = 30_000;

async function get(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response;
}

async function visit() {
  const copies = await (await get(`${API}/v1/service/hello`)).json();
  const copy = copies.find(({ Tags }) => Tags.includes('live'));
  if (!copy) throw new Error('no copy is live');
  return (await get(`http://${copy.Address}:${copy.Port}/`)).text();
}

let visits = 0;
let failures = 0;
const heard = new Set();

process.on('SIGINT', () => {
  console.log(`\n${visits} visits, ${failures} failed`);
  process.exit();
});

for (;;) {
  const answer = await visit().catch((error) => {
    failures++;
    return `Failed: ${error.cause?.message ?? error.message}`;
  });
  visits++;
  if (!heard.has(answer)) console.log(answer);
  heard.add(answer);
  await sleep(PAUSE_MS);
}
