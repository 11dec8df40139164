import { covers, patternOf } from './rule.ts';

/** Ways of writing one command. A pattern goes by words in order, so a rule on one of them misses the others. */
const SPELLINGS = [
  'git push --force, git push -f, git push --force-with-lease, git push origin --force, git push origin -f, git push origin --force-with-lease',
  'git push --delete, git push -d, git push origin --delete, git push origin -d',
  'git clean -f, git clean --force, git clean -fd, git clean -df, git clean -fx, git clean -xf, git clean -fdx, git clean -xdf, git clean -dfx, git clean -xfd, git clean -fxd',
  'git branch -D, git branch --delete --force, git branch -d -f',
  'git commit --no-verify, git commit -n',
  'git checkout --force, git checkout -f',
  'rm -rf, rm -fr, rm -Rf, rm -fR, rm -r -f, rm -f -r, rm --recursive --force',
  'rm -r, rm -R, rm --recursive, rm -rf, rm -fr, rm -Rf, rm -fR',
  'chmod -R, chmod --recursive',
  'chown -R, chown --recursive',
  'npm install, npm i, npm add',
  'npm publish, pnpm publish, yarn publish, yarn npm publish, bun publish',
  'pip install, pip3 install, python -m pip install, python3 -m pip install',
  'docker rm, docker container rm',
  'docker rmi, docker image rm',
  'docker push, docker image push',
  'terraform destroy, terraform apply -destroy',
  'sudo, doas',
].map((group) => group.split(', ').map((command) => command.split(' ')));

/** The usual other spellings of a command, with whatever followed it. */
export function otherSpellings(words: readonly string[]): string[][] {
  for (const group of SPELLINGS) {
    const typed = group.find((spelling) => covers(patternOf(spelling), patternOf(words)));
    if (typed) return group.filter((other) => other !== typed).map((other) => [...other, ...words.slice(typed.length)]);
  }
  return [];
}
