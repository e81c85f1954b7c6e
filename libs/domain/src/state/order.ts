// Tables keep no order, so whatever picks or lists rows sorts them first. Previews then agree with the writer.

export function byId(a: { readonly id: string }, b: { readonly id: string }): number {
  return a.id < b.id ? -1 : Number(a.id > b.id);
}

interface Created {
  readonly id: string;
  readonly createIndex: number;
}

export function oldestFirst(a: Created, b: Created): number {
  return a.createIndex - b.createIndex || byId(a, b);
}

export function newestFirst(a: Created, b: Created): number {
  return oldestFirst(b, a);
}
