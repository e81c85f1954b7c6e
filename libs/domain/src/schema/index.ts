export { givenBy } from '../import/given.js';
export { catalogue, embeddedBy, notingOldVersions, versionKeyOf, VersionSet } from './catalogue.js';
export type { Form, Kind, VersionName } from './catalogue.js';
export { decode, partOf, type Current } from './decode.js';
export { levelOfVersion, versionAt } from './history.js';
export { FIRST_LEVEL, FORMAT_LEVEL } from './level.js';
export { LevelTooLow } from './lower.js';
export { DecodeError, document, family, record, since, upcaster, type Family, type ValueOf } from './versioned.js';
