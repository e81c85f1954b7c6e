import { checkBlock, readBody, readOpenBody, requireAttribute, type Schema } from './body.js';
import { asItems, asPairs, asString } from './convert.js';
import { HclError, located } from './errors.js';
import { evaluateAs } from './evaluate.js';
import { bind, type Scope } from './scope.js';
import { keywordOf, type Block, type Body, type Content } from './syntax.js';
import { Mapping } from './value.js';

/** Reading a block takes as long as this many plain expressions. */
const BLOCK_STEPS = 40;

const DYNAMIC: Schema = {
  subject: 'a dynamic block',
  attributes: ['for_each', 'iterator', 'labels'],
  blocks: new Map([['content', 0]]),
};

/** A block, with the iterators of the dynamic blocks around it. */
export interface ScopedBlock extends Block {
  readonly scope: Scope;
}

export interface ExpandedContent extends Content {
  readonly blocks: readonly ScopedBlock[];
}

function generate(block: Block, scope: Scope, schema?: Schema): ScopedBlock[] {
  const { at } = block;
  const [type] = block.labels;
  if (type === undefined) throw new HclError(at, 'A dynamic block takes the type of its blocks as its label.');
  if (schema && !schema.blocks.has(type)) checkBlock({ type, labels: [], at }, schema);
  const content = readBody(block.body, DYNAMIC);
  const [template, surplus] = content.blocks;
  if (!template || surplus) throw new HclError(surplus?.at ?? at, 'A dynamic block needs exactly one content block.');

  const [iterator, labelList] = [content.attributes.get('iterator'), content.attributes.get('labels')];
  const name = iterator ? keywordOf(iterator.expression) : type;
  if (name === undefined) throw new HclError(iterator?.at ?? at, 'An iterator is a name, without quotes.');

  const pairs = evaluateAs(requireAttribute(content, 'for_each', block).expression, scope, 'Invalid for_each', asPairs);
  scope.budget.spend(pairs.length * BLOCK_STEPS);
  return pairs.map(([key, value]) => {
    const inner = bind(scope, name, new Mapping(Object.entries({ key, value })));
    const labels = labelList
      ? evaluateAs(labelList.expression, inner, 'Invalid labels', (list) => asItems(list).map(asString))
      : [];
    if (schema) checkBlock({ type, labels, at }, schema);
    return { type, labels, body: template.body, at, scope: inner };
  });
}

/** As `readBody`, with each `dynamic` block replaced by the blocks that it describes. Without a schema, anything goes. */
export function expandBody(body: Body, scope: Scope, schema?: Schema): ExpandedContent {
  const { attributes, blocks } = schema
    ? readBody(body, { ...schema, blocks: new Map(schema.blocks).set('dynamic', 1) })
    : readOpenBody(body);
  const expanded = blocks.flatMap((block) =>
    located(block.at, undefined, () => {
      scope.budget.spend(BLOCK_STEPS + block.labels.length);
      return block.type === 'dynamic' ? generate(block, scope, schema) : [{ ...block, scope }];
    }),
  );
  return { attributes, blocks: expanded };
}
