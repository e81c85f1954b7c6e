import type { DomainEvent } from './events.js';

const texts = new WeakMap<DomainEvent, string>();

/** An event as JSON, without its version. It is made once, to size a commit and then to encode it. */
export function textOfEvent(event: DomainEvent): string {
  let text = texts.get(event);
  if (text === undefined) texts.set(event, (text = JSON.stringify(event)));
  return text;
}
