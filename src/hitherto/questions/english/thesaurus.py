"""Everyday English words that mean the same tie between two things. No graph's relations are named here.

The words before a bar are said of one end, and those after it of the other: who works, is an employee;
who employs, is an employer. A line that starts with = is mutual. One that starts with ~ holds only in
some walks of life, so it is read with a warning.
"""

from typing import NamedTuple

from hitherto.questions.english.words import stem

_SENSES = """
work employee staff worker headcount join leave quit resign | employ employer employment hire job workplace
| role position post office title occupation profession job rank elect appoint power serve holder
= marry married marriage spouse wife husband wed wedding divorce partner
= partner partnership collaborate collaborator ally
= friend friendship
= sibling brother sister
= neighbour neighbor border adjacent adjoin
= twin twinned
= compete competitor rival
= relative related kin
| born birth birthplace birthday birthdate hometown native origin dob
die death dead deceased pass perish |
| bury buried burial grave
live reside resident move relocate settle inhabit dwell | home residence address city
move relocate | locate based situated headquarters hq address city office seat
study graduate student alumnus alumni attend enrol | educate school university college alma mater
| degree diploma qualification
teach teacher tutor lecturer instructor | student pupil
advise adviser advisor mentor supervise supervisor |
win winner receive earn get recipient laureate | award prize medal honour honor trophy accolade give bestow
| nominate nominated nomination shortlist
play player footballer athlete sign transfer appear represent join leave | team club squad side game match
member belong join leave affiliate affiliated affiliation membership part | party
own owner possess proprietor shareholder stakeholder | belong possession property ownership
own owner parent control | subsidiary
acquire acquirer buy buyer purchase takeover | acquisition
own acquire buy purchase sell divest |
create creator make maker build develop produce author write writer design invent compose | creation
found founder establish cofounder incorporate | incorporation foundation inception
manufacture manufacturer make maker produce |
manage manager boss supervise supervisor oversee | report subordinate
lead leader head run charge chief boss |
ceo chief executive run lead head boss |
cfo finance financial |
cto technology technical |
coo operating operations |
chair chairman chairwoman chairperson preside |
director direct board directorship |
secretary |
president |
treasurer |
coach train trainer |
audit auditor |
supply supplier vendor provide provider sell seller | customer client
invest investor fund funder back backer sponsor | investment
owner own responsible handle assignee rep representative manage | assign
parent father mother dad mum mom | child kid son daughter offspring
citizen national | citizenship nationality
| capital
| price cost worth value amount charge fee
| salary pay wage earn compensation
| revenue turnover sales income
| status state stage phase
| plan tier subscription subscribe package
| phone telephone mobile
| email mail
| industry sector field
| type category class instance
| language speak
| population inhabitant
| age old
| name call called rename named
act actor actress star cast |
publish publisher |
rent tenant lease occupy occupant | landlord
contain include | part
participate participant compete |
use user |
depend rely need require | dependency prerequisite
run deploy | host server machine
| memory ram
like love enjoy prefer fan |
know | skill expertise
| stadium ground venue arena
| league division competition
member belong join leave | department unit
~ work | department unit
~ | department team
~ manage manager coach |
~ play compete |
~ officer director |
~ officer secretary |
"""
# Words that are listed together, but are not each other's synonyms.
_CONTRASTS = """
father mother, dad mother, father mum, father mom, son daughter, brother sister, wife husband, like dislike
"""


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


class Sense(NamedTuple):
    line: int
    # Which side of the bar the word is on.
    second: bool
    loose: bool


def _senses() -> tuple[dict[str, list[Sense]], frozenset[str]]:
    senses: dict[str, list[Sense]] = {}
    mutual: set[str] = set()
    for number, line in enumerate(_SENSES.strip().splitlines()):
        for side, words in enumerate(line.lstrip("=~").split("|")):
            for each in _stems(words):
                senses.setdefault(each, []).append(Sense(number, bool(side), line.startswith("~")))
        if line.startswith("="):
            mutual |= _stems(line[1:])
    return senses, frozenset(mutual)


SENSES, MUTUAL = _senses()
LINES: dict[int, list[tuple[str, bool]]] = {}
for _word, _its_senses in SENSES.items():
    for _sense in _its_senses:
        LINES.setdefault(_sense.line, []).append((_word, _sense.second))
CONTRASTS = frozenset(_stems(pair) for pair in _CONTRASTS.split(","))
# What someone can be said to be, with no verb: "Who was mayor?"
ROLES = _stems("role position post office title occupation profession job rank")
# The fact that says when something took place.
HAPPENINGS = _stems("event occur occurrence happen date")
# Verbs of a moment, which ask about the start or the end of a term and not about its course.
STARTS = _stems("""
    start begin join become win receive earn get give awarded marry wed move relocate buy acquire purchase
    create make build found establish elect appoint hire sign graduate come arrive enter take publish
    release launch write nominate promote switch change transfer assume invest upgrade downgrade
""")
ENDS = _stems("""
    end stop leave quit resign retire divorce finish cease depart exit expire sell divest step fire sack
    dismiss terminate oust
""")
# They may hint at a relation, but a question means the same without them.
LIGHT = (STARTS | ENDS) - _stems("""
    win awarded marry wed move relocate buy acquire purchase create make build found establish hire graduate
    publish release launch write nominate invest divorce sell earn
""") | _stems("""
    person individual man woman name call hold go stay remain spend life career place serve happen occur
    use involve associate known tenure term stint spell down away over record believe think act keep
    mark occupy season sit
""")
# Nouns for the kind of thing that is wanted, which narrow nothing.
KINDS = _stems("""
    company firm business organisation organization institution entity group body city town location
    politician official player team club employer university school work item product account customer
    host server machine service
""")
# The first word of each pair adds nothing to the second.
COMPOUNDS = frozenset((stem(one), stem(other)) for one, other in (("direct", "report"), ("line", "manager")))
# A medal is one sort of prize, but these are said of any sort.
BROAD = KINDS | _stems("award prize honour accolade role position post office title job game match side")
# They say only whose it is, as in company_status.
BEARERS = _stems("company firm business organisation organization entity person item")
TITLES = frozenset({"ceo", "cfo", "cto", "coo"})
COUNTS = _stems("count number num total quantity qty size")
MOVES = _stems("move go transfer switch relocate")
CHANGES = _stems("change switch move relocate")
TIES = ROLES | _stems("connect connection relate relation relationship link tie")
TELLING = _stems("fact describe happen known record information detail")
GENERAL = _stems("animal family child kid sibling food drink health car vehicle")
# Nouns for what a person has, so that the person is the subject.
OF_PEOPLE = ROLES | _stems("employer team club school university home residence party award")
