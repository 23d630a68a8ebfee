"""Words that any coding session uses, whatever it is about. They name no subject.

Rarity cannot tell these apart: "please" and "again" are rare in a technical vault, and in a vault
of ten pages every word is. Each is given as its Porter stem, so that a hook need not stem them.
"""

_TALK = """
abl absolut accept accomplish accordingli achiev across actual addit admit advanc advic affect
afraid afternoon afterward ago agre ah ahead aim allow almost alon along alreadi alright altern
although alwai amaz amount angl annoi anoth answer anyhow anyon anyth anywai anywher apart apolog
appar appreci approach appropri argu around asap asid ask aspect assum assumpt attempt attent avoid
aw awai awar awesom back bad bare basic beauti beforehand begin beginn behav behind believ benefit
besid best better beyond big bigger biggest bit blocker boss bother bottom brainstorm brief briefli
brilliant bring btw bullet bunch busi bye calm care carefulli carri case catch certain chanc cheap
cheer choic choos circl clarifi cleanest clear clearer clearli clever closer clumsi colleagu come
common compar complain complet complex complic con concern concis conclud conclus confid confus
consequ consid consist continu convers convinc cool correct correctli coupl cours crazi curiou
current cut dai damn deal dear decent decid decis deep deeper definit depth describ despit detail
differ difficult difficulti dig disagre discov discuss dive done doubl doubt downsid dr drawback
dumb earli earlier easi easier easiest easili effort either elabor eleg els emphas end engin english
enjoi enough entir especi essenti etc even eventu ever everi everybodi everyon everyth everywher
evid exact exactli excel excus expand expect experi explain explan express extra fair fairli
familiar fanci fantast far fast faster fastest fault favor favorit favour feel figur final fine
finish first fit five focu folk follow forev forget forth forward four fresh fulli fun funni fyi gap
gener get gist give glad glanc glitch go goal gonna good goodnight gosh gotta grab great guess gui
guid guidanc hack hacki haha half hand handi hang happen happi hard harder hardli head hear hei
hello help hi high hmm hold honest honestli hope horribl hour howev huh hurri id idea ideal idiomat
ill imagin immedi import imposs impress incomplet incorrect inde individu initi insight instead
instruct intend intent interest intuit involv job joke judgement judgment junior keep kind kinda
kindli know lack larg last late later latest lazi learn least leav left leftov less let level lgtm
like likewis list listen littl lol long longer look lose lot love luck lunch mai main major make man
mani manner matter mayb mean meaning meanwhil meet mention mere messi mind minim minor minut misread
miss mistaken misunderstand moment morn mostli much multipl nah natur nearli neat necessari need
neither never nevermind new next nice night nobodi nois nonsens nope normal noth notic notion nvm
obviou obvious occur odd offer often oh ok okai old older on onto oop opinion opposit option origin
otherwis ought outcom outlin outstand overal overengin overkil overli overlook overview paragraph
pardon part partial particular patienc paus peopl per perfect perhap person perspect pick piec pl
place plain plainli plan pleas pleasur plenti plz point poor possibl potenti precis prefer presum
pretend pretti previou previous prior pro probabl proce progress promis proper properli propos prove
purpos put puzzl question quick quickest quickli quietli quit rais rather rational readi real realis
realiz realli reason recal recap recent recommend reconsid reduc reflect regard regardless relax
remain rememb remind repeatedli rephras repli respect respond rest resum rethink reword rid ridicul
right riski rough roughli rush safe safer safest sai saniti satisfi scrap second secondli see seem
senior sens sensibl sentenc seriou serious sever short shorten shorter shortli shot show shrink side
signific silent silli similar simpl simpler simplest simpli sinc singl situat skim slightli slow
slower slowli small smaller smallest smart solid somebodi somehow someon someth sometim somewhat
somewher soon sooner sorri sort sound speak specif speed spend spot start step stick still stop
straight straightforward strang strategi strong struggl stuck stuff stupid subtl succe succinct
suffici suggest suitabl summar summari summaris super superb suppos sure surpris suspect suspici
sweet tackl take takeawai talk task teach teammat tell ten terribl ters thank that thing think third
thorough thoroughli though thought three thx tight tighten time tini tip tire tl tldr todai todo
togeth tomorrow tone tonight top total toward trade tradeoff tricki trim trivial troubl true truli
trust try turn twice two ty typic ugh ultim ultrathink um uncertain unclear understand unexpect
unfinish unfortun unless unlik unnecessari unrel unsaf unsur upon upsid urgent us useless usual vagu
valuabl variou verbos via wai wait walk wanna want wast watch week weird welcom well what whatev
whether whichev whoa whole whoop wise wish within without wonder word work worri wors worst worth
worthwhil wow wrap wrong yai ye yeah yep yesterdai yet yup
"""
_WORK = """
abort abstract add address adjust agent amend analys analyz annot app append appli applic approv
architectur arg argument assert audit automat backward behavior behaviour block boilerpl branch
break bug build bump calcul call cancel caus chang changelog check checklist cherri ci class clean
cleaner cleanup close code codebas combin command comment commit compat compil comput condit confirm
conflict consol constant content context convent convert copi count cover coverag crash creat data
dead debug declar defin delet depend descript design dev develop diagnos diff dir directori disabl
discard doc docstr document draft drop duplic edg edit effect effici element empti enabl ensur entri
error examin exampl except exclud execut exist export extens extract fail failur featur feedback
file find fix flaki folder forc format function git grammar green grep handl hardcod helper hint
histori ignor imag impact implement improv includ indent info inform inlin input insert inspect
instal integr introduc investig invok issu item kill launch line lint linter load local locat log
logic loop machin maintain manual match merg mess messag method mistak mock modifi modul move name
nest nit note null number obsolet open optim optimis order outdat output packag paramet pass past
patch pattern perform placehold polish pr practic print problem product program project pull push
qualiti re read readabl readm rebas rebuild recheck red redo redund refactor reformat regress
reinstal reject relat relev remov renam reorder reorgan repeat repetit replac repo repositori
reproduc request rerun reset resolv restart restor restructur result retest retri return reus
reusabl revert review revis revisit rework rewrit risk robust roll rollback root run sampl save
scratch screenshot script search section secur separ server set setup ship simplifi skip snippet
solut solv space spec speedup spell split squash stack stacktrac stage standard stash statement
statu string structur stub style submit suit sync syntax tab tabl temporari termin test text tidi
tool touch trace traceback tree trigger tweak type typo ugli uncommit undo unit unstag unus updat
upgrad upstream user valid valu variabl verifi version vulner warn whitespac wip wire workaround
write
"""
# These can be a subject, but most projects use them, and in several senses.
_COMMON = """
access activ ad api arrai arrow attribut avail backend badg banner bar base border box browser
button card categori cell center central chain charact chart child click client color colour column
com comparison compon configur contain control core dark decreas default dictionari digit direct
displai draw dynam enter estim event exit extern feed field filter flow font footer form framework
free front frontend full global graph grid group header height hide home hover html http icon
identifi increas interfac intern io iter javascript json jump kei keyboard label layout length
letter librari light limit link lookup low manag map margin mark measur media menu middl mode model
modern mous near network node object oper pad page panel parent pars parser path plai pointer posit
post prepar press preview prioriti privat process properti provid public py rang record render
requir resourc respons round row screen scroll select sequenc session share shortcut sign site size
sourc stai state static storag store support switch symbol system target team templat theme titl
toggl track tri typescript ui uniqu video view visibl web websit wide widget width window workflow
www yield
"""
# The commonest talk and work words of eight other languages.
_OTHER_TALK = """
al arregla au auf avec bien bitt ca ce cett como continua continuar corrig da dan dank de del dem
den der die du ein ejecuta el em en encor est esta esto et fuhr fur gracia gut hazlo ich isso ist ja
la lanc le lo ma mach mal merci mit na nao nein nicht noch nochmal non obrigado otra oui pa para
pero plait por pour prueba que rode se si sigu sim sur tre uma un una und va vale vasi vez von
weiter wie wir zu да дав для еще запуст из исправ как мы на не нет но ошибк по пожал продол раз сдел
спасиб тест хорош что это
あり いい いえ いし いま うご う一 お願 がと くだ けて これ ござ さい ざい して しま ださ
てく です とう はい ます もう りが れを を実 コミ スト ット テス トし トを ミッ 一下 一度
一次 不对 为什 交代 什么 代码 修复 修改 修正 再试 可以 好 好的 実行 对 帮我 怎么 我们 提交
文件 是 是的 正し 没问 测试 的 続け 继续 行し 行一 行测 试一 请 请继 谢谢 运行 这个 那个
错误 问题 願い 감사 계속 네 니다 사합 세요 스트 실행 주세 테스 합니 해주 해줘
"""
TALK = frozenset((_TALK + _OTHER_TALK).split())
WORK = frozenset(_WORK.split())
COMMON = frozenset(_COMMON.split())
