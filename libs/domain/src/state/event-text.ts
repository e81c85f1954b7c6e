const texts = new WeakMap<object, string>();

/** An event as JSON, without its version. It is made once, to size a commit and then to encode it. */
export function textOfEvent(event: object): string {
  let text = texts.get(event);
  if (text === undefined) texts.set(event, (text = JSON.stringify(event)));
  return text;
}
