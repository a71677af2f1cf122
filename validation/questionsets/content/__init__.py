"""This package reads a result file of any harness by comparing its values with the release.

Take a release whose questions q1 and q2 have the gold answers "Paris" and "A bicycle", and this
file, which has the results of two systems:

    {"results": [
      {"qid": "q1", "system": "old", "reply": "In Rome", "judge": {"correct": false}, "score": 0.1},
      {"qid": "q2", "system": "old", "reply": "Her bike", "judge": {"correct": true}, "score": 0.5},
      {"qid": "q1", "system": "new", "reply": "In Paris", "judge": {"correct": true}, "score": 0.7},
      {"qid": "q2", "system": "new", "reply": "His bike", "judge": {"correct": true}, "score": 0.5}
    ]}

`Content`, in `reader.py`, takes the file through these steps.

1. Find the rows (`rows.py`). A row is an object that names a question. The `Catalogue` knows the
   release's questions by their ids and their wordings. A `Listing` is one list of rows, and its
   `Spot` says where in the upload it lies. This file has one listing, at `results`.
2. Make tables of them (`sheets.py`). Each row becomes an `Entry`, in which a nested field has a
   dotted path such as `judge.correct`. A `Block` holds the entries of one listing. A `Sheet` is a
   table of all the blocks whose rows have the same fields. Here one sheet has four entries.
3. Match each entry with a question (`question_matching.py`). The sheet's `Identity` says which
   fields name the question, here `qid`. An entry's candidates are the ids that it could stand for.
4. Choose the verdict and the answer (`roles.py`). `Marks` finds the fields of true and false, each
   as a `Column`, and the fields of fractions: here `judge.correct`, and `score`. `Texts` finds the
   fields that could be the answer or the gold. `Casting` chooses among all these, and returns
   `Roles`: the verdict is `judge.correct`, and the answer is `reply`. If the choice is unclear,
   the roles carry a doubt, which is a question for the submitter.
5. Cut the blocks into parts (`parts.py`). A `Part` holds the items of one system, in one pass, from
   one listing. Its label is the names that lead to it. Each question comes twice here, so
   `splitting.py` finds the field that explains why, `system`, and there are two parts. Within a
   part, `Twins` tells apart the questions that have the same wording.
6. Sort the parts into runs (`runs.py`). Parts that disagree on a question belong to different runs,
   which are named by what differs in their labels. The runs here are `old` and `new`.
7. Read the run that the submitter picks. `joining.py` joins its parts into one item for each
   question, and `facts.py` adds what the file says about the run, such as its judge. The run `old`
   has q1 wrong and q2 right.

A question that the benchmark leaves out of its score is called unscored. Its row still becomes an
item, which keeps the recorded verdict in `unscored_verdict`.
"""
