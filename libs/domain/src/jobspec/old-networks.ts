// Until Nomad 0.12 a task had its own network, and so its own port labels.
import { Fields, type Json } from '../import/fields.js';
import { asVariableName } from '../task/interpolate.js';
import { quote } from './format.js';
import { isRecord } from './lenient.js';
import type { Report } from './report.js';

const PORT_LISTS = ['ReservedPorts', 'DynamicPorts'];
const PORT_VARIABLES = ['PORT', 'HOST_PORT', 'IP', 'ADDR'];

type Renames = ReadonlyMap<string, string>;

function networksOf(block: Fields): unknown[] {
  return [block.get('Networks') ?? []].flat();
}

function labelsOf(block: Fields): string[] {
  const ports = networksOf(block).flatMap((network) => PORT_LISTS.flatMap((list) => new Fields(network).list(list)));
  return ports.map((port) => port.text('Label'));
}

function renamedField(block: Fields, field: string, renames: Renames): Json | null {
  const label = renames.get(block.text(field));
  return label === undefined ? null : { [field]: label };
}

/** Docker's `ports` is a list of labels, and its `port_map` a map by label or a list of such maps. */
function renamedIn(value: unknown, renames: Renames): unknown {
  if (typeof value === 'string') return renames.get(value) ?? value;
  if (Array.isArray(value)) return value.map((item) => renamedIn(item, renames));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([label, port]) => [renames.get(label) ?? label, port]));
}

/** The task with its ports under other labels. It still finds them under the old ones in its environment. */
function relabelled(task: Fields, renames: Renames): Fields {
  if (renames.size === 0) return task;
  const [resources, config] = [task.object('Resources'), task.object('Config')];
  const networks = resources.patchEach('Networks', (network) => ({
    ...network.patchEach('ReservedPorts', (port) => renamedField(port, 'Label', renames)),
    ...network.patchEach('DynamicPorts', (port) => renamedField(port, 'Label', renames)),
  }));
  const aliases = [...renames].flatMap(([old, label]) =>
    PORT_VARIABLES.map((kind) => [
      `NOMAD_${kind}_${asVariableName(old)}`,
      `\${NOMAD_${kind}_${asVariableName(label)}}`,
    ]),
  );
  const [ports, portMap] = ['ports', 'port_map'].map((field) => renamedIn(config.get(field), renames));
  return task.with({
    Resources: resources.with({ ...networks }).json,
    Config: config.with({ ports, port_map: portMap }).json,
    Env: { ...Object.fromEntries(aliases), ...task.object('Env').json },
    ...task.patchEach('Services', (service) => ({
      ...renamedField(service, 'PortLabel', renames),
      ...service.patchEach('Checks', (check) => renamedField(check, 'PortLabel', renames)),
    })),
  });
}

/** A label that is used twice becomes `<task>_<label>`, which is what Nomad called it in the task's siblings. */
export function moveNetworksToGroup(group: Fields, report: Report): Json | null {
  const owners = group.list('Tasks').map((task) => task.object('Resources'));
  if (owners.every((owner) => networksOf(owner).length === 0)) return null;
  const uses = new Map<string, number>();
  for (const label of [group, ...owners].flatMap(labelsOf)) uses.set(label, (uses.get(label) ?? 0) + 1);

  const Networks = networksOf(group);
  const tasks = group.patchEach('Tasks', (old) => {
    if (networksOf(old.object('Resources')).length === 0) return null;
    const name = old.text('Name');
    const place = report.within('task', name);
    place.warn('network in resources is deprecated; it was moved to the group');
    const clashing = labelsOf(old.object('Resources')).filter((label) => label !== '' && uses.get(label) !== 1);
    const renames = new Map(clashing.map((label) => [label, `${name}_${label}`]));
    for (const [from, to] of renames)
      place.warn(`port ${quote(from)} became ${quote(to)}, since a group shares its labels`);
    const task = relabelled(old, renames);
    const resources = task.object('Resources');
    Networks.push(...networksOf(resources));
    return { ...task.json, Resources: resources.with({ Networks: undefined }).json };
  });
  return { ...tasks, Networks };
}
