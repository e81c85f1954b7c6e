import { Fault, TemplateError } from './errors.js';
import { MAX_DEPTH, MAX_TEXT_LENGTH } from './meter.js';
import { show } from './print.js';
import { anything, fixed, type Context, type TemplateFunction } from './signature.js';
import type { Branch, Command, Node, Operand, Pipeline, Template } from './syntax.js';
import { elementOf, isSame, isTrue, sortedEntries, Struct, TypedMap, typeOf, type Value } from './values.js';

export interface Execution {
  readonly functions: ReadonlyMap<string, TemplateFunction>;
  readonly context: Context;
  readonly failsOnMissingKey: boolean;
}

type Jump = 'break' | 'continue' | undefined;

function methodOf(receiver: Value, name: string): TemplateFunction | undefined {
  if (receiver instanceof Struct) return receiver.traits.methods?.get(name);
  if (receiver instanceof TypedMap) return receiver.methods.get(name);
  // As in `.Tags.Contains "web"`.
  if (!Array.isArray(receiver) || name !== 'Contains') return undefined;
  return fixed([anything], ([wanted], { meter }) => {
    meter.weigh(receiver);
    return receiver.some((item) => isSame(item, wanted));
  });
}

function* turnsOf(value: Value): Generator<readonly [key: Value, item: Value]> {
  if (value instanceof Map) yield* sortedEntries(value);
  else if (Array.isArray(value)) for (const [at, item] of value.entries()) yield [BigInt(at), item];
  else if (typeof value === 'bigint') for (let at = 0n; at < value; at++) yield [at, at];
  else if (value !== undefined && value !== null) throw new Fault(`range cannot go over ${typeOf(value)}`);
}

class Executor {
  output = '';
  line = 1;
  private variables: { readonly name: string; value: Value }[] = [{ name: '$', value: undefined }];
  private depth = 0;

  constructor(
    private readonly template: Template,
    private readonly execution: Execution,
  ) {}

  walk(nodes: readonly Node[], dot: Value): Jump {
    // A template that calls itself is usually a block or two deep each time.
    if (++this.depth > 3 * MAX_DEPTH) throw new Fault('templates call each other too deeply');
    let jump: Jump;
    for (const node of nodes) if ((jump = this.visit(node, dot))) break;
    this.depth--;
    return jump;
  }

  private visit(node: Node, dot: Value): Jump {
    const { meter } = this.execution.context;
    meter.step();
    switch (node.kind) {
      case 'text':
        return this.write(node.text);
      case 'action': {
        const value = this.run(node.pipeline, dot);
        if (node.pipeline.variables.length > 0) return undefined;
        meter.weigh(value);
        return this.write(value === undefined || value === null ? '<no value>' : show(value));
      }
      case 'template':
        this.line = node.line;
        return this.invoke(node.name, node.pipeline ? this.run(node.pipeline, dot) : undefined);
      case 'break':
      case 'continue':
        return node.kind;
      default: {
        const inScope = this.variables.length;
        const jump = node.kind === 'range' ? this.range(node, dot) : this.choose(node, dot);
        this.variables.length = inScope;
        return jump;
      }
    }
  }

  private write(text: string): undefined {
    if (this.output.length + text.length > MAX_TEXT_LENGTH) {
      throw new Fault(`the output is longer than ${MAX_TEXT_LENGTH} characters`);
    }
    this.output += text;
  }

  private invoke(name: string, dot: Value): undefined {
    const body = this.template.definitions.get(name);
    if (!body) throw new Fault(`no template is defined as ${JSON.stringify(name)}`);
    const outer = this.variables;
    this.variables = [{ name: '$', value: dot }];
    this.walk(body, dot);
    this.variables = outer;
  }

  private choose({ kind, pipeline, body, otherwise }: Branch, dot: Value): Jump {
    const value = this.run(pipeline, dot);
    return isTrue(value) ? this.walk(body, kind === 'with' ? value : dot) : this.walk(otherwise, dot);
  }

  private range({ pipeline, body, otherwise }: Branch, dot: Value): Jump {
    const { meter } = this.execution.context;
    const value = this.run(pipeline, dot);
    const inScope = this.variables.length;
    const [item, key] = pipeline.variables.map((name) => this.variable(name)).reverse();
    if (value instanceof Map) meter.step(value.size * Math.log2(value.size + 1));
    let isEmpty = true;
    for (const turn of turnsOf(value)) {
      isEmpty = false;
      meter.step();
      if (key) key.value = turn[0];
      if (item) item.value = turn[1];
      if (this.walk(body, turn[1]) === 'break') break;
      this.variables.length = inScope;
    }
    // In Go, a `break` in the `else` ends this range, and a `continue` goes to the one around it.
    return isEmpty && this.walk(otherwise, dot) === 'continue' ? 'continue' : undefined;
  }

  private variable(name: string): { value: Value } {
    this.execution.context.meter.step(this.variables.length / 64);
    const variable = this.variables.findLast((each) => each.name === name);
    if (!variable) throw new Fault(`undefined variable ${name}`);
    return variable;
  }

  private run({ line, commands, variables, assigns }: Pipeline, dot: Value): Value {
    this.line = line;
    let piped: Value[] = [];
    for (const command of commands) piped = [this.command(command, dot, piped)];
    const [value] = piped;
    for (const name of variables) {
      if (assigns) this.variable(name).value = value;
      else this.variables.push({ name, value });
    }
    return value;
  }

  private command({ head, args }: Command, dot: Value, piped: readonly Value[]): Value {
    const name = head.root.kind === 'function' ? head.root.name : '';
    if (name !== 'and' && name !== 'or') {
      return this.operand(head, dot, [...args.map((arg) => this.operand(arg, dot, [])), ...piped]);
    }
    if (args.length + piped.length === 0) throw new Fault(`${name} needs an argument`);
    // These two stop at the argument that settles them.
    let value: Value;
    for (const arg of args) if (isTrue((value = this.operand(arg, dot, []))) === (name === 'or')) return value;
    return piped.length > 0 ? piped[0] : value;
  }

  /** `args` go to the last name of its chain. */
  private operand({ root, fields }: Operand, dot: Value, args: readonly Value[]): Value {
    this.execution.context.meter.step(1 + fields.length);
    let value = dot;
    if (root.kind === 'constant') value = root.value;
    else if (root.kind === 'variable') value = this.variable(root.name).value;
    else if (root.kind === 'pipeline') value = this.run(root.pipeline, dot);
    else if (root.kind === 'function') {
      value = this.call(root.name, this.execution.functions.get(root.name), fields.length > 0 ? [] : args);
    }
    for (const [at, name] of fields.entries()) value = this.field(value, name, at === fields.length - 1 ? args : []);
    return value;
  }

  private field(receiver: Value, name: string, args: readonly Value[]): Value {
    const method = methodOf(receiver, name);
    if (method) return this.call(name, method, args);
    if (args.length > 0) throw new Fault(`.${name} is not a method, and takes no arguments`);
    if (receiver instanceof Struct && receiver.fields.has(name)) return receiver.fields.get(name);
    if (receiver instanceof Map && receiver.has(name)) return receiver.get(name);
    if (!(receiver instanceof Map) && receiver !== undefined)
      throw new Fault(`${typeOf(receiver)} has no field ${name}`);
    if (this.execution.failsOnMissingKey) throw new Fault(`map has no entry for key ${JSON.stringify(name)}`);
    return receiver && elementOf(receiver, name);
  }

  private call(name: string, body: TemplateFunction | undefined, args: readonly Value[]): Value {
    const { context } = this.execution;
    try {
      if (!body) throw new Fault('it needs an argument');
      for (const arg of args) if (!body.isShallow || typeof arg === 'string') context.meter.weigh(arg);
      const result = body(args, context);
      if (!body.isShallow) context.meter.weigh(result);
      return result;
    } catch (error) {
      throw error instanceof Fault ? new Fault(`${name}: ${error.message}`) : error;
    }
  }
}

/** Throws `TemplateError`. */
export function execute(template: Template, execution: Execution): string {
  const executor = new Executor(template, execution);
  try {
    executor.walk(template.body, undefined);
  } catch (error) {
    // The limits on depth multiply, and the engine's own on the stack and on strings are the last line.
    if (error instanceof RangeError) throw new TemplateError(executor.line, 'a value is too large or too deep');
    throw error instanceof Fault ? new TemplateError(executor.line, error.message) : error;
  }
  return executor.output;
}
