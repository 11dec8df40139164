import { createHash } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** Serves a world's `../registry` folder on loopback, as every package manager's registry. */
export async function serveRegistry(world) {
  const folder = world.path('../registry');
  const server = createServer(({ url }, response) => {
    const path = join(folder, url.endsWith('/') ? `${url}index.html` : url);
    if (!fs.statSync(path, { throwIfNoEntry: false })?.isFile()) return response.writeHead(404).end();
    response.setHeader('content-type', path.endsWith('.html') ? 'text/html' : 'application/json');
    response.end(fs.readFileSync(path));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const put = (name, content) => world.write(join(folder, name), content);
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    folder,
    put,
    /** Publishes the files as a zip or tar archive, and returns its digest. */
    pack(name, files, algorithm = 'sha256', encoding = 'hex') {
      for (const [path, text] of Object.entries(files)) world.write(`../packing/${path}`, text);
      put(name, '');
      const archive = join(folder, name);
      const zip = 'import sys,zipfile\nwith zipfile.ZipFile(sys.argv[1],"w") as z: [z.write(n) for n in sys.argv[2:]]';
      const [command, ...args] = /\.(zip|whl)$/.test(name) ? ['python3', '-c', zip] : ['tar', 'czf'];
      world.exec(command, [...args, archive, ...Object.keys(files)], { cwd: '../packing' });
      return createHash(algorithm).update(fs.readFileSync(archive)).digest(encoding);
    },
  };
}
