export const DOCKER_HUB = 'docker.io';

export interface ImageName {
  /** As the engine knows it, with its tag or digest. */
  readonly reference: string;
  readonly repository: string;
  /** A tag or a digest. */
  readonly version: string;
  readonly registry: string;
}

export function parseImageName(image: string): ImageName {
  const [name = '', digest] = image.replace(/^https?:\/\//, '').split('@');
  const [, repository = name, tag = 'latest'] = /^(.+):([^:/]+)$/.exec(name) ?? [];
  const [first = '', ...rest] = repository.split('/');
  const registry = rest.length > 0 && /[.:]|^localhost$/.test(first) ? registryOf(first) : DOCKER_HUB;
  const reference = digest ? `${repository}@${digest}` : `${repository}:${tag}`;
  return { reference, repository, version: digest ?? tag, registry };
}

/** Credentials are filed under a host or a URL, and Docker Hub's under several. */
export function registryOf(address: string): string {
  const [host = ''] = address.replace(/^https?:\/\//, '').split('/');
  return host.endsWith(`.${DOCKER_HUB}`) ? DOCKER_HUB : host;
}
