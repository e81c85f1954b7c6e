const SUBROUTES = [
  ...'summary versions submission scale allocations evaluations deployments deployment services'.split(' '),
  ...'plan revert stable evaluate dispatch dispatch/payload periodic/force versions/[^/]*/tag actions action'.split(
    ' ',
  ),
];
const JOB_PATH = new RegExp(`^(/v1/job/)([^?]+?)(/(?:${SUBROUTES.join('|')}))?(\\?.*)?$`);

/** A launched job's ID holds a slash, which people and some SDKs put in a path as it is. */
export function escapeJobId(url: string): string {
  const [, prefix, jobId, subroute = '', query = ''] = JOB_PATH.exec(url) ?? [];
  return prefix && jobId ? prefix + jobId.replaceAll('/', '%2F') + subroute + query : url;
}
