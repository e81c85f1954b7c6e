import type { Api } from '../remote/api.js';
import { fields, section, table } from '../terminal/layout.js';
import { isVerbose, show } from '../terminal/output.js';
import { yellow, type Text } from '../terminal/text.js';

interface Schema {
  readonly FormatLevel: number;
  readonly SupportedLevel: number;
  readonly Versions: readonly { Type: string; Version: number; Current: boolean; Needed: boolean; Holders: string[] }[];
  /** Only after an upgrade. */
  readonly Away?: readonly string[];
}

function schemaLines({ FormatLevel, SupportedLevel, Versions, Away = [] }: Schema): Text[] {
  const old = Versions.filter(({ Current, Needed }) => Needed && !Current);
  const upgradable = yellow(`; \`drover schema upgrade\` raises it to ${SupportedLevel}`);
  return [
    ...fields({
      'Format level': [FormatLevel, FormatLevel < SupportedLevel ? upgradable : ', the newest'],
      'Old versions': old.length > 0 ? yellow(`${old.length} still needed`) : 'none is needed',
      'Agents away': Away.join(', '),
    }),
    ...section(
      'Versions',
      table(isVerbose() ? Versions : old, {
        Type: ({ Type }) => Type,
        Version: ({ Version }) => Version,
        Current: isVerbose() && (({ Current }) => (Current ? 'yes' : 'no')),
        'Needed by': ({ Holders }) => Holders.join('; '),
      }),
    ),
  ];
}

export async function showSchema(api: Api): Promise<void> {
  await show(await api.get<Schema>('operator/schema'), schemaLines);
}

export async function upgradeSchema(api: Api): Promise<void> {
  await show(await api.put<Schema>('operator/schema/upgrade'), (schema) => [
    'Upgraded the region.',
    ...schemaLines(schema),
  ]);
}
