/** Prometheus's text as a map from each series, such as `drover_nodes{status="ready"}`, to its value. */
export function samplesIn(text: string): Record<string, number> {
  const lines = text.split('\n').filter((line) => line !== '' && !line.startsWith('#'));
  return Object.fromEntries(lines.map((line) => [line.replace(/ \S+$/, ''), Number(line.split(' ').at(-1))]));
}

export async function scrape(url: string): Promise<Record<string, number>> {
  return samplesIn(await (await fetch(url)).text());
}
