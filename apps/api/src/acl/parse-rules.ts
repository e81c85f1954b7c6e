import {
  LEVELS,
  NAMESPACE_CAPABILITIES,
  NAMESPACE_SHORTHANDS,
  OPERATOR_CAPABILITIES,
  POOL_CAPABILITIES,
  POOL_SHORTHANDS,
  VARIABLE_CAPABILITIES,
  VOLUME_CAPABILITIES,
  VOLUME_SHORTHANDS,
  type GlobGrant,
  type Level,
  type Rules,
  type Shorthands,
} from '#libs/domain';
import {
  asItems,
  asString,
  Budget,
  evaluateAs,
  HclError,
  parseHcl,
  readBody,
  requireAttribute,
  Source,
  type Attribute,
  type Block,
  type Content,
} from '#libs/jobspec';
import { badRequest, quote } from '../http/index.js';

const GLOB = /^[\w*-]{1,128}$/;
/** With the index of a `per_alloc` volume, and dots, which agents allow. */
const VOLUME_GLOB = /^[\w*.[\]-]{1,128}$/;
const PATH_GLOB = /^[\w*~-][\w*~/-]{0,127}$/;
const GRANT = ['policy', 'capabilities'];

const POLICY = {
  subject: 'a policy',
  attributes: [],
  blocks: new Map(
    // The last three guard what Drover lacks, and are read so that policies carry over.
    Object.entries({
      namespace: 1,
      node_pool: 1,
      host_volume: 1,
      node: 0,
      agent: 0,
      operator: 0,
      plugin: 0,
      quota: 0,
      sentinel: 0,
    }),
  ),
};

function contentOf({ type, body }: Block, attributes: string[], blocks: Record<string, number> = {}): Content {
  return readBody(body, { subject: `a ${type} block`, attributes, blocks: new Map(Object.entries(blocks)) });
}

/** Reads one policy's text, within one budget. */
class RulesReader {
  private readonly scope = { budget: new Budget() };

  constructor(private readonly blocks: readonly Block[]) {}

  read(): Rules {
    for (const type of ['plugin', 'quota', 'sentinel']) this.level(type, [...LEVELS, 'list']);
    const operator = this.only('operator', GRANT)?.content.attributes;
    const operatorLevel = operator?.get('policy');
    return {
      namespaces: this.all('namespace').map((block) => this.namespace(block)),
      pools: this.all('node_pool').map((block) =>
        this.grant(block, contentOf(block, GRANT), GLOB, POOL_CAPABILITIES, POOL_SHORTHANDS),
      ),
      hostVolumes: this.all('host_volume').map((block) =>
        this.grant(block, contentOf(block, GRANT), VOLUME_GLOB, VOLUME_CAPABILITIES, VOLUME_SHORTHANDS),
      ),
      node: this.level<Level>('node', LEVELS),
      agent: this.level<Level>('agent', LEVELS),
      operator: operatorLevel ? this.word(operatorLevel, LEVELS) : null,
      operatorCapabilities: this.capabilities(operator?.get('capabilities'), OPERATOR_CAPABILITIES),
    };
  }

  private all(type: string): Block[] {
    return this.blocks.filter((block) => block.type === type);
  }

  private only(type: string, attributes: string[]): { block: Block; content: Content } | undefined {
    const [block, second] = this.all(type);
    if (second) throw new HclError(second.at, `A policy takes only one ${type} block.`);
    return block && { block, content: contentOf(block, attributes) };
  }

  private level<Word extends string>(type: string, words: readonly Word[]): Word | null {
    const given = this.only(type, ['policy']);
    return given ? this.word(requireAttribute(given.content, 'policy', given.block), words) : null;
  }

  private namespace(block: Block): Rules['namespaces'][number] {
    const content = contentOf(block, GRANT, { variables: 0 });
    const variables = content.blocks.flatMap((inner) => {
      const paths = contentOf(inner, [], { path: 1 }).blocks;
      if (paths.length === 0) throw new HclError(inner.at, 'A variables block needs a path block.');
      return paths.map((path) => this.grant(path, contentOf(path, ['capabilities']), PATH_GLOB, VARIABLE_CAPABILITIES));
    });
    return { ...this.grant(block, content, GLOB, NAMESPACE_CAPABILITIES, NAMESPACE_SHORTHANDS), variables };
  }

  private grant(
    block: Block,
    { attributes }: Content,
    form: RegExp,
    known: readonly string[],
    shorthands: Shorthands<string> = new Map(),
  ): GlobGrant {
    const [glob = ''] = block.labels;
    if (!form.test(glob))
      throw new HclError(block.at, `${quote(glob)} is not a valid name or glob for a ${block.type} block.`);
    const policy = attributes.get('policy');
    const implied = (policy && shorthands.get(this.word(policy, [...shorthands.keys()]))) ?? [];
    return {
      glob,
      capabilities: [...new Set([...implied, ...this.capabilities(attributes.get('capabilities'), known)])],
    };
  }

  private capabilities(attribute: Attribute | undefined, known: readonly string[]): string[] {
    if (!attribute) return [];
    const given = evaluateAs(attribute.expression, this.scope, 'capabilities', (value) => asItems(value).map(asString));
    return given.map((text) => oneOf(known, text, attribute));
  }

  private word<Word extends string>(attribute: Attribute, words: readonly Word[]): Word {
    return oneOf(words, evaluateAs(attribute.expression, this.scope, attribute.name, asString), attribute);
  }
}

function oneOf<Word extends string>(words: readonly Word[], text: string, { name, at }: Attribute): Word {
  const word = words.find((each) => each === text);
  if (word === undefined)
    throw new HclError(at, `Invalid value ${quote(text)} in ${name}: expected ${words.join(', ')}.`);
  return word;
}

/** From HCL or JSON. Throws a 400 that says where the fault is. */
export function parseRules(text: string): Rules {
  try {
    return new RulesReader(readBody(parseHcl(new Source('rules', text), { loose: true }), POLICY).blocks).read();
  } catch (error) {
    throw error instanceof HclError ? badRequest(`failed to parse rules: ${error.message}`) : error;
  }
}
