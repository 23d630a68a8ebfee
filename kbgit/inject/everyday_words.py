"""Words that any coding session uses, whatever it is about. They name no subject.

Rarity cannot tell these apart: "please" and "again" are rare in a technical vault, and in a vault
of ten pages every word is. One form of a word stands for all that have its stem.
"""

from kbgit.rank.terms import Analyzer, is_unspaced

# Conversation, ending with the commonest such words of five other European languages.
TALK = """
able absolutely accept accomplish accordingly achieve across actual addition admit advance advice
affect afraid afternoon afterward ago agree ah ahead aim allow almost alone along already alright
alternative although always amazing amount angle annoying another answer anyhow anyone anything
anyway anywhere apart apologies apparently appreciate approach appropriate argue around asap aside
ask aspect assume assumption attempt attention avoid aware away awesome awful back bad bare basic
beautiful beforehand begin beginner behave behind believe benefit beside best better beyond big
bigger biggest bit blocker boss bother bottom brainstorm brief briefly brilliant bring btw bullet
bunch busy bye calm care carefully carry case catch certain chance cheap cheer choice choose circle
clarify cleanest clear clearer clearly clever closer clumsy colleague come common compare complain
complete complex complicated con concern concise conclude conclusion confident confuse consequently
consider consist continue conversion convince cool correct correctly couple course crazy curious
current cut damn day deal dear decent decide decision deep deeper definitely depth describe despite
detail differ difficult difficulty dig disagree discover discuss dive done double doubt downside dr
drawback dumb earlier early easier easiest easily easy effort either elaborate elegant else
emphasize end engineer english enjoy enough entire especially essential etc even eventually ever
every everybody everyone everything everywhere evident exact exactly excel excuse expand expect
experience explain explanation express extra fair fairly familiar fancy fantastic far fast faster
fastest fault favor favorite favour feel figure final fine finish first fit five focus folk follow
forever forget forth forward four fresh fully fun funny fyi gap general get gist give glad glance
glitch go goal gonna good goodnight gosh gotta grab great guess guidance guide guy hack hacky haha
half hand handy hang happen happy hard harder hardly head hear hello help hey hi high hmm hold
honest honestly hope horrible hour however huh hurry id idea ideal idiomatic ill imagine immediate
important impossible impressive incomplete incorrect indeed individual initial insight instead
instruct intend intent interest intuitive involve job joke judgement judgment junior keep kind kinda
kindly know lack large last late later latest lazy learn least leave left leftover less let level
lgtm like likewise list listen little lol long longer look lose lot love luck lunch main major make
man manner many matter may maybe meaning meaningful meanwhile meet mention mere messy mind minimal
minor minute misread miss mistaken misunderstanding moment morning mostly much multiple nah natural
nearly neat necessary need neither never nevermind new next nice night nobody noise nonsense nope
normal nothing notice notion nvm obvious obviously occur odd offer often oh ok okay old older one
onto oops opinion opposite option origin otherwise ought outcome outline outstanding overall
overengineer overkill overlook overly overview paragraph pardon part partial particular patience
pause people per perfect perhaps person perspective pick piece pl place plain plainly plan please
pleasure plenty plz point poor possible potential precise prefer presumably pretend pretty previous
previously prior pro probably proceed progress promise proper properly proposal prove purpose put
puzzle question quick quickest quickly quietly quit raise rather rationale ready real realise
realize really reason recall recap recent recommend reconsid reduce reflect regard regardless relax
remain remember remind repeatedly rephrase reply respect respond rest resume rethink reword rid
ridiculous right risky rough roughly rush safe safer safest sanity satisfy say scrap second secondly
see seem senior sense sensible sentence serious seriously several short shorten shorter shortly shot
show shrink side significant silent silly similar simple simpler simplest simply since single
situation skim slightly slow slower slowly small smaller smallest smart solid somebody somehow
someone something sometimes somewhat somewhere soon sooner sorry sort sound speak specific speed
spend spot start step stick still stop straight straightforward strange strategy strong struggle
stuck stuff stupid subtle succeed succinct sufficient suggest suitable summarise summarize summary
super superb suppose sure surprise suspect suspicious sweet tackle take takeaway talk task teach
teammate tell ten terrible terse thank thats thing third thorough thoroughly though thoughtful
thoughtful three thx tight tighten time tiny tip tire tl tldr today todo together tomorrow tone
tonight top total toward trade tradeoff tricky trim trivial trouble true truly trust try turn twice
two ty typical ugh ultimately ultrathink um uncertain unclear understand unexpected unfinished
unfortunately unless unlike unnecessary unrelated unsafe unsure upon upside urgent use useless usual
vague valuable various verbose via wait walk wanna want waste watch way week weird welcome well
whatever whats whether whichever whoa whole whoops wise wish within without wonder word work worry
worse worst worth worthwhile wow wrap wrong yay ye yeah yep yesterday yet yup
al arregla au auf avec bien bitte ca ce cette como continua continuar corrig da dan dank de del dem
den der die du ein ejecuta el em en encore est esta esto et fuhr fur gracia gut hazlo ich isso ist
ja la lance le lo ma mach mal merci mit na nao nein nicht noch nochmal non obrigado otra oui pa para
pero plait por pour prueba que rode se si sigue sim sur tre uma un una und va vale vasy vez von
weiter wie wir zu
да давай для еще запусти из исправь как мы на не нет но ошибка по пожалуйста продолжай раз сделай
спасибо тест хорошо что это
"""
# Japanese, Chinese and Korean are indexed as pairs of characters, so these are phrases.
_UNSPACED_TALK = """
ありがとうございます いいえ はい もう一度 お願いします 続けてください これを実行して 修正して
コミット テストして テストを です
一下 再试一次 不对 为什么 提交代码 修复 修改 可以 好的 帮我 怎么 我们 文件 是的 没问题 测试一下
运行测试 运行一下 请继续 谢谢 这个 那个 错误
감사합니다 계속 네 테스트 실행 해주세요 해줘
"""
# What is done to any code.
WORK = """
abort abstract add address adjust agent amend analyse analyze annotate app append application apply
approval architecture argument assert audit automatic backward behavior behaviour block boilerplate
branch break bug build bump calculate call cancel cause chang changelog check checklist cherry ci
class clean cleaner cleanup close code codebase combine command comment commit compatible compile
compute condition confirm conflict console constant content context convent convert copy count cover
coverage crash create data dead debug declare define delete depend description design dev develop
diagnose diff directory disable discard docstring document draft drop duplicate edge edit effect
efficient element empty enable ensure entry error examine example except exclude execute exist
export extension extract fail failure feature feedback file find fix flaky folder force format
function git grammar green grep handle hardcode helper hint history ignore image impact implement
improve include indent info inform inline input insert inspect install integrate introduce
investigate invoke issue item kill launch line lint linter load local location log logic loop
machine maintain manual match merge mess message method mistake mock modify module move name nest
nit note null number obsolete open optimise optimize order outdated output package parameter pass
past patch pattern perform placeholder polish pr practice print problem product program project pull
push quality re read readable readme rebase rebuild recheck red redo redundant refactor reformat
regression reinstall reject relate relevant remove rename reorder reorganize repeat repetition
replace repository reproduce request rerun reset resolve restart restore restructure result retest
retry return reusable reuse revert review revise revisit rework rewrite risk robust roll rollback
root run sample save scratch screenshot script search section secure separate server set setup ship
simplify skip snippet solution solve space spec speedup spell split squash stack stacktrace stage
standard stash statement status string structure stub style submit suit sync syntax tab table
temporary terminal test text tidy tool touch trace traceback tree trigger tweak type typo ugly
uncommitted undo unit unstage unused update upgrade upstream user valid value variable verify
version vulnerable warn whitespace wip wire workaround write
"""
# These can be a subject, but most projects use them, and in several senses.
COMMON = """
access active ad api array arrow attribute avail backend badge banner bar base border box browser
button card category cell center central chain character chart child click client color colour
column com comparison component configuration contain control core dark decrease default dictionary
digit direct display draw dynamic enter estimate event exit external feed field filter flow font
footer form framework free front frontend full global graph grid group header height hide home hover
html http icon identify increase interface internal io iterate javascript json jump key keyboard
label layout length letter library light limit link lookup low manage map margin mark measure media
menu middle mode model modern mouse near network node object operate pad page panel parent parse
parser path play pointer position post prepare press preview priority private process property
provide public py rang record render require resource response round row screen scroll select
sequence session share shortcut sign site size source state static stay storage store support switch
symbol system target team template theme title toggle track tri typescript ui unique video view
visible web website wide widget width window workflow www yield
"""
_LONE_CHARACTERS = {"好", "对", "是", "的", "请", "네"}


def talk_terms(analyzer: Analyzer, terms: set[str]) -> set[str]:
    """Return those of `terms` that only make conversation, in any of the languages."""
    pairs = {term for term in terms if len(term) == 2 and is_unspaced(term[0])}
    unspaced = {pair for pair in pairs if pair in _UNSPACED_TALK} | (terms & _LONE_CHARACTERS)
    return listed_terms(analyzer, TALK, terms) | unspaced


def listed_terms(analyzer: Analyzer, word_list: str, terms: set[str]) -> set[str]:
    """Return those of `terms` that are the stem of a word in `word_list`.

    Stemming a whole list would slow every prompt. Only a stem's last letter can differ from its
    word, so just the words that start like one of the terms are stemmed.
    """
    words = word_list.replace("\n", " ")
    candidates = []
    for start in {term[:-1] or term for term in terms}:
        for rest in words.split(" " + start)[1:]:
            candidates.append(start + rest.partition(" ")[0])
    return terms.intersection(analyzer.terms_of(candidates).split())
