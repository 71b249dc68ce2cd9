"""English words that say nothing about which task a prompt belongs to."""

# Enough of these mark a text as English. Those that other languages share (a, an, no, in, me) are left out.
GRAMMAR = """
about after all and any are at be because been before between both but by can cannot could did does each
every for from get had has have how i if into is it its just let lets make more most much must my need not
now of only or other our out over please same shall she should some such than that the their them then there
these they this those through to too under until up us very want we were what when where whether which
while who why with without would you your
"""

# A prompt made of these alone is an answer or a nudge.
ASSENT = """
again agree agreed ahead alright and approve approved awesome both carry confirm confirmed continue cool
correct do done excellent fine for go going good great hello hey hi it keep lgtm looks n next nice no nope
now ok okay on perfect please pls proceed resume retry right sounds stop sure thank thanks that thx try
ty undo wait y yeah yep yes you yup
"""

EVERYDAY = """
a able above actually add additional against ago all allow almost along already also although always am an
another anyone anything anyway anywhere appear apply approach around as ask assume available avoid away back
bad based basically become begin behind being believe below best better big bit bring build call came care
case cause certain change check choose clean clear close come common complete consider contain copy course
cover create current currently decide default definitely delete describe detail different directly doing down
during early easy edit either else end enough ensure entire etc even ever everything exact exactly example
except exist expect explain extra fact fail far feel few figure fill final finally find finish first fix
follow forget found four full fully further gave general give given goes gone got guess half handle happen
hard he help her here high him his hmm hold hope however idea implement important improve in include inside
instead issue itself kind knew know large last later latest least leave left less like likely line list
little long longer look lot low made main many matter may maybe me mean mention might mind mine minute miss
move multiple name near necessary never new nothing notice number off often oh old once one open option order
otherwise own part pass per perhaps pick place point possible prefer pretty previous probably problem proper
properly provide put question quick quickly quite rather read ready real really reason recent related remain
remember remove replace require rest result return run said saw say second see seem seen send separate set
several short show side similar simple simply since single small so someone something somewhere soon sorry
sort specific start state stay step still stuff suggest support suppose take talk tell thing think third
though thought three time today together told took top turn two type understand unless update upon use useful
usually verify via was way well went whatever whole will within wonder word work worth write wrong yet
"""

# Any session in any project has these.
TRADE = """
agent app application branch bug claude code codebase command comment commit context data debug directory doc
document documentation error feature file folder function git github implementation info information input
install local log md merge message method output path plan pr project pull push refactor repo repository
request resume retry review script setting setup source src summary system task test tool user value version
"""
