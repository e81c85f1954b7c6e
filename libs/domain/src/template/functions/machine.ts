// What a template reads from its own node.
import { Fault } from '../language/errors.js';
import { fixed, integer, ofText, text, type Functions, type TemplateFunction } from '../language/signature.js';

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
const DIGITS = '0123456789';

const randomText = (alphabet: string): TemplateFunction =>
  fixed([integer], ([length], { meter, sources: { world } }) => {
    meter.step(Math.max(length, 0));
    return Array.from({ length }, () => alphabet[world.randomBelow(alphabet.length)]).join('');
  });

const env = ofText((name, { sources }) => sources.world.variables.get(name) ?? '');

export const machineFunctions: Functions = {
  env,
  envOrDefault: fixed([text, text], ([name, fallback], { sources }) => sources.world.variables.get(name) ?? fallback),
  mustEnv: ofText((name, { sources }) => {
    const value = sources.world.variables.get(name);
    if (!value) throw new Fault(`the variable ${JSON.stringify(name)} is not set`);
    return value;
  }),
  file: ofText((name, { sources }) => {
    const finding = sources.read({ kind: 'file', name }, `file(${name})`);
    return finding?.kind === 'text' ? finding.text : '';
  }),
  sprig_env: env,
  sprig_uuidv4: fixed([], (_, { sources }) => sources.world.newId()),
  sprig_randAlphaNum: randomText(LETTERS + DIGITS),
  sprig_randAlpha: randomText(LETTERS),
  sprig_randNumeric: randomText(DIGITS),
};
