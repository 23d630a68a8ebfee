"""English words that the stemmer cannot handle alone."""

_STOP_WORDS = """
a about above after again against all also am an and any are arent as at be because been before
being below between both but by can cannot cant could couldnt did didnt do does doesnt doing dont
down during each few for from further had hadnt has hasnt have havent having he her here hers
herself him himself his how i if im in into is isnt it its itself ive just me might more most must
my myself no nor not now of off on once only or other our ours ourselves out over own same shall
she should shouldnt so some such than that the their theirs them themselves then there these they
theyre theyve this those through to too under until up us very was wasnt we were werent weve what
when where which while who whom whose why will with wont would wouldnt you youd youll your youre
yours yourself yourselves youve
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

# Each base form, then the forms that no suffix rule leads back to it.
_IRREGULAR = """
become:became begin:began:begun break:broke:broken bring:brought build:built buy:bought
catch:caught child:children choose:chose:chosen come:came deal:dealt draw:drew:drawn
drive:drove:driven eat:ate:eaten fall:fell:fallen feel:felt fight:fought find:found fly:flew:flown
forget:forgot:forgotten freeze:froze:frozen get:got:gotten give:gave:given go:went:gone:goes
grow:grew:grown hang:hung hear:heard hide:hid:hidden hold:held index:indices keep:kept
know:knew:known lead:led lose:lost make:made man:men mean:meant meet:met
override:overrode:overridden pay:paid rebuild:rebuilt rewrite:rewrote:rewritten run:ran say:said
see:saw:seen sell:sold send:sent show:shown sing:sang:sung sleep:slept speak:spoke:spoken
spend:spent steal:stole:stolen take:took:taken teach:taught tell:told think:thought
throw:threw:thrown understand:understood win:won woman:women write:wrote:written
"""
# The same for programmers' short forms, and for words whose stems part although they should not.
_JARGON = """
argument:arg:args authentication:auth configuration:config:configs database:db:dbs
dependency:deps deploy:deployment:deployments directory:dir:dirs document:doc:docs
environment:env:envs javascript:js library:lib:libs parameter:param:params postgres:postgresql
production:prod repository:repo:repos typescript:ts variable:var:vars
alias:aliases status:statuses analysis:analyses
"""
BASE_FORMS = {
    form: forms[0]
    for forms in (entry.split(":") for entry in (_IRREGULAR + _JARGON).split())
    for form in forms
}
