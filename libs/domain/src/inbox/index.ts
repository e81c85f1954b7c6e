export { decodeBookmark, encodeBookmark, type Bookmark } from './bookmark.js';
export { ForeignHealth } from './foreign-health.js';
export * from './foreign-node.js';
export * from './model.js';
export * from './receipts.js';
