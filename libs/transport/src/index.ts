export { explainTlsError } from './explain.js';
export { TlsFiles, type NamedFile, type TlsSettings } from './tls-files.js';
export { refusalOfWebPage, type KnownNames } from './web-pages.js';
