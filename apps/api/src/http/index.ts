export { createApplication } from './application.js';
export { MAX_BODY_BYTES, MAX_LISTED_ISSUES, parseBody } from './body.js';
export { Call, EVERY_NAMESPACE, Incoming } from './call.js';
export { accepted, badRequest, found, HttpError, notFound, quote, unsupported } from './errors.js';
export { FOR_HEADER, MAX_HOPS, regionsPassed, VIA_HEADER } from './hops.js';
export { Query } from './query.js';
