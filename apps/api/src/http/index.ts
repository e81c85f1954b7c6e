export { createApplication } from './application.js';
export { Asked, EVERY_NAMESPACE } from './asked.js';
export { checkJson, MAX_BODY_BYTES, MAX_LISTED_ISSUES, parseBody, parseJson } from './body.js';
export { Call, Incoming } from './call.js';
export { Departure } from './departure.js';
export { accepted, badRequest, found, HttpError, notFound, quote, unsupported } from './errors.js';
export { FOR_HEADER, MAX_HOPS, regionsPassed, VIA_HEADER } from './hops.js';
export { denied, passes, type Caller, type Pass } from './pass.js';
export { Query } from './query.js';
