// Secrets that are known by their place in a URL, a header, a statement or a command.
import { type Finder, matching, type Rule, type Span } from './rule.ts';
import { after, isStandIn, looksRandom } from './values.ts';

const isLiteral = (value: string): boolean => !isStandIn(value.slice(0, 128));

const isCredential = (value: string): boolean => value.length >= 8 && /[\d=]|.[A-Z]|[a-z]{20}/.test(value);

const hasCookie = (value: string): boolean => /^[^\s=]{1,100}=/.test(value) && isLiteral(value.replace(/^[^=]*=/, ''));

/** The rest of a simple command, over quotes and continued lines. */
const ARGUMENTS = String.raw`(?:[^\n|;&"'\\]+|\\\r?[\s\S]|"[^"\n]*"|'[^'\n]*'){0,200}`;

/** For an option that means a password to these programs, and something else to others. */
const inCommand = (programs: ReadonlyArray<string>, find: Finder): Rule => ({
  cues: programs,
  find: (text) =>
    [...text.matchAll(new RegExp(String.raw`\b(?:${programs.join('|')})\w{0,10}(?= )${ARGUMENTS}`, 'g'))].flatMap(
      ({ index, 0: command }) => find(command).map(([start, end]): Span => [index + start, index + end]),
    ),
});

/** The program's name may also be that of a container, whose `-p` publishes a port. */
const option = (label: RegExp): Finder => after(label, ({ text }) => !/^(?:-|[\d.]+(?::\d+)+$)/.test(text));

export const PLACED: ReadonlyArray<Rule> = [
  { cues: ['@'], find: matching(/(:\/\/[^\s:/"]{0,100}:)[^\s/"]{1,2000}(?=@)/g, isLiteral) },
  { cues: ['@'], find: matching(/(:\/\/)[\w-]{20,200}(?=(?::x-oauth-basic|:)?@)/g, (user) => looksRandom(user, 20)) },
  { cues: ['@tcp(', '@unix('], find: matching(/(\w:)[^\s:"']{1,100}(?=@(?:tcp|unix)\()/g, isLiteral) },
  { cues: ['jdbc:oracle'], find: matching(/(jdbc:oracle:\w{1,10}:\w{1,100}\/)[^\s@]{1,100}(?=@)/g, isLiteral) },

  { cues: ['bearer'], find: matching(/(\b[Bb]earer\s{1,4})[\w.~+/=-]{12}[\w.~+/=-]*/g, isCredential) },
  {
    cues: ['authorization'],
    find: matching(
      /(authorization[\\"'\]]{0,3} {0,4}[:=,] {0,4}[\\"']{0,2}(?:[a-z-]{3,12} {1,4})?)[\w.~+/=-]+/gi,
      isCredential,
    ),
  },
  { cues: ['cookie'], find: matching(/(\bcookie[\\"']{0,2}: {0,4}[\\"']{0,2})[^\r\n"'\\]+/gi, hasCookie) },

  { cues: ['identified'], find: after(/\bidentified (?:with \w{1,40} )?by (?=\\?["'])/gi) },
  { cues: ["password '"], find: after(/\b(?:PASSWORD|(?:with|encrypted|login) password) (?=')/g) },
  { cues: ['login'], find: after(/\b(?:machine \S{1,100}|default)\s{1,20}login \S{1,100}\s{1,20}password /g) },
  {
    cues: ['</'],
    find: matching(/(<\w{0,20}(?:password|passphrase|secret|token|apikey)>)[^<\n]{4,400}(?=<\/)/gi, isLiteral),
  },
  {
    cues: ['-stdin', '--with-token', 'sudo -s'],
    find: matching(
      /(\becho (?:-n )?["']?)[^\s"'|]{1,400}(?=["']? ?\|[^\n|]{0,200}(?:--password-stdin|--with-token|sudo -S))/g,
      isLiteral,
    ),
  },

  inCommand(['curl'], after(/\s(?:-[a-zA-Z]{0,8}[uU] ?|--(?:proxy-)?user[ =])[^\s:"']{0,100}:/g)),
  inCommand(
    ['curl'],
    matching(/(\s(?:-[a-zA-Z]{0,8}[uU] ?|--(?:proxy-)?user[ =])\\?["'][^\s:"']{0,100}:)[^\n"'\\]+/g, isLiteral),
  ),
  inCommand(
    ['curl'],
    after(/\s(?:-b|--cookie) /g, ({ text }) => hasCookie(text)),
  ),
  inCommand(['mysql', 'mariadb'], option(/\s-p/g)),
  inCommand(['sshpass'], option(/^sshpass -p ?/g)),
  inCommand(['login', 'mongo'], option(/\s-p /g)),
  inCommand(['redis-cli'], option(/\s-a /g)),
  inCommand(['sqlcmd', 'unzip', 'zip'], option(/\s-P ?/g)),
  inCommand(['ldap'], option(/\s-w /g)),
  inCommand(['openssl'], option(/\s(?:pass:|-k )/g)),
  inCommand(['keytool', 'jarsigner'], option(/\s-\w{0,4}(?:store|key)pass /g)),
  inCommand(['gh secret'], option(/\s(?:-b|--body)[ =]/g)),
];
